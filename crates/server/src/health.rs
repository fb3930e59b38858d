//! What the health service says.

use std::time::Duration;

use tonic_health::{
    ServingStatus,
    pb::health_server::HealthServer,
    server::{HealthReporter, HealthService},
};

use crate::Services;

const INTERVAL: Duration = Duration::from_secs(2);
/// Serves for as long as the process answers, whatever its stores do.
const LIVENESS: &str = "liveness";

/// The health of a server as a whole, and of each of its services.
pub struct Health {
    reporter: HealthReporter,
    names: Vec<&'static str>,
}

impl Health {
    /// Starts out serving.
    pub async fn of(services: &Services) -> Self {
        let names = [vec![""], services.names()].concat();
        let health = Self { reporter: HealthReporter::new(), names };
        health.reporter.set_service_status(LIVENESS, ServingStatus::Serving).await;
        health.report(true).await;
        health
    }

    /// Reports what `is_serving` says, every few seconds and without end.
    pub async fn follow<Check: Future<Output = bool>>(&self, is_serving: impl Fn() -> Check) {
        let mut was_serving = true;
        loop {
            tokio::time::sleep(INTERVAL).await;
            let serving = is_serving().await;
            if serving != std::mem::replace(&mut was_serving, serving) {
                self.report(serving).await;
            }
        }
    }

    /// Says that it is serving, or that it is not.
    pub async fn report(&self, serving: bool) {
        let status = if serving { ServingStatus::Serving } else { ServingStatus::NotServing };
        for name in &self.names {
            self.reporter.set_service_status(name, status).await;
        }
    }

    /// Ends the streams that watch it, which would keep their connections open.
    pub(crate) async fn close(&self) {
        for name in self.names.iter().chain([&LIVENESS]) {
            self.reporter.clone().clear_service_status(name).await;
        }
        self.reporter.set_service_status(LIVENESS, ServingStatus::Serving).await;
        self.report(false).await;
    }

    pub(crate) fn service(&self) -> HealthServer<HealthService> {
        HealthServer::new(HealthService::from_health_reporter(self.reporter.clone()))
    }
}
