use std::sync::LazyLock;

use prost::Message;
use prost_types::{FileDescriptorSet, MethodDescriptorProto};

/// The path of every method, such as `/plaudit.v1.ArticleService/PostArticle`.
pub fn paths() -> impl Iterator<Item = &'static str> {
    static PATHS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let files = FileDescriptorSet::decode(crate::DESCRIPTORS).unwrap_or_default().file;
        let mut paths = Vec::new();
        for service in files.iter().flat_map(|file| &file.service) {
            let methods = service.method.iter().map(MethodDescriptorProto::name);
            paths.extend(methods.map(|method| format!("/plaudit.v1.{}/{method}", service.name())));
        }
        paths
    });
    PATHS.iter().map(String::as_str)
}
