use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tonic::transport::Endpoint;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};

use super::serving::Addresses;

const TIMEOUT: Duration = Duration::from_secs(3);

/// Asks the process with these addresses. The one for metrics works with TLS on too.
pub(super) async fn health(addresses: &Addresses) -> Result<()> {
    let address = addresses.metrics_listen.unwrap_or(addresses.listen);
    let endpoint = Endpoint::try_from(format!("http://{address}"))?;
    let channel = endpoint.connect_timeout(TIMEOUT).timeout(TIMEOUT).connect_lazy();
    let answer = HealthClient::new(channel).check(HealthCheckRequest::default()).await;
    let status = answer.ok().with_context(|| format!("nothing answers on {address}"))?;
    let status = status.into_inner().status();
    ensure!(status == ServingStatus::Serving, "{}", status.as_str_name());
    println!("SERVING");
    Ok(())
}
