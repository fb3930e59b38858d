use http::Request;
use tonic::body::Body;

/// Has a reply compressed only if its request was. Most clients accept gzip without being told to,
/// and compressing a page costs several times what serving it does.
pub(crate) fn answer_in_kind(mut request: Request<Body>) -> Request<Body> {
    if request.headers().get("grpc-encoding").is_none_or(|encoding| encoding == "identity") {
        request.headers_mut().remove("grpc-accept-encoding");
    }
    request
}
