//! Events go to the log and spans to a trace collector, and neither gets the other's.

use std::io::{IsTerminal, stderr};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{SpanExporter, WithExportConfig, WithTonicConfig};
use opentelemetry_sdk::{
    Resource,
    trace::{Sampler, SdkTracerProvider},
};
use tonic::transport::ClientTlsConfig;
use tracing::{Metadata, subscriber::Interest};
use tracing_subscriber::{
    EnvFilter, Layer,
    filter::{DynFilterFn, FilterExt, filter_fn},
    fmt,
    layer::SubscriberExt,
    util::SubscriberInitExt,
};

#[derive(Args)]
#[command(next_help_heading = "Logs and traces")]
pub(super) struct Telemetry {
    /// What to log, such as `warn` or `plaudit_store=debug`
    #[arg(long, env = "PLAUDIT_LOG", global = true, default_value = "warn,plaudit=info")]
    log: String,
    /// How to write log lines to standard error
    #[arg(long, env = "PLAUDIT_LOG_FORMAT", global = true, default_value = "text")]
    log_format: Format,
    /// The URL of a collector that takes traces as OTLP over gRPC
    #[arg(long, env = "PLAUDIT_OTLP_ENDPOINT", global = true, hide_env_values = true)]
    otlp_endpoint: Option<String>,
    /// The share of calls to trace, of those that bring no `traceparent` to decide it
    #[arg(long, env = "PLAUDIT_TRACE_RATIO", global = true, default_value_t = 0.01)]
    trace_ratio: f64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Telemetry {
    /// Runs `work` with its log and its traces, which are those of `service`.
    pub async fn observe(
        &self,
        service: String,
        work: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let filter = EnvFilter::try_new(&self.log).context("PLAUDIT_LOG is not a log filter")?;
        let log = fmt::layer().with_writer(stderr);
        let log = match self.log_format {
            Format::Text => log.with_ansi(stderr().is_terminal()).with_target(false).boxed(),
            Format::Json => log.json().flatten_event(true).boxed(),
        };
        #[expect(clippy::redundant_closure_for_method_calls, reason = "it must take any lifetime")]
        let events = filter_fn(|it| it.is_event());
        let mut layers = vec![log.with_filter(events.and(filter)).boxed()];

        let exporter = self.exporter(service)?;
        if let Some(exporter) = &exporter {
            // The store's spans are of interest only as parts of a call.
            let is_ours = |it: &Metadata| it.is_span() && it.target().starts_with("plaudit");
            let calls = DynFilterFn::new(move |it, context| {
                is_ours(it) && (it.name() == "call" || context.lookup_current().is_some())
            })
            .with_callsite_filter(move |it| {
                if is_ours(it) { Interest::sometimes() } else { Interest::never() }
            });
            let traces = tracing_opentelemetry::layer().with_tracer(exporter.tracer("plaudit"));
            layers.push(traces.with_location(false).with_threads(false).with_filter(calls).boxed());
        }
        tracing_subscriber::registry().with(layers).init();

        let outcome = work.await;
        // Sending the last spans blocks, and needs the runtime meanwhile.
        tokio::task::spawn_blocking(|| exporter.map(|exporter| exporter.shutdown())).await?;
        outcome
    }

    fn exporter(&self, service: String) -> Result<Option<SdkTracerProvider>> {
        let Some(url) = self.otlp_endpoint.as_ref().filter(|url| !url.is_empty()) else {
            return Ok(None);
        };
        let wrong_url = "PLAUDIT_OTLP_ENDPOINT must look like http://collector:4317";
        ensure!(url.starts_with("http://") || url.starts_with("https://"), wrong_url);
        ensure!((0.0..=1.0).contains(&self.trace_ratio), "PLAUDIT_TRACE_RATIO must be from 0 to 1");
        let mut exporter = SpanExporter::builder().with_tonic().with_endpoint(url);
        if url.starts_with("https") {
            exporter = exporter.with_tls_config(ClientTlsConfig::new().with_native_roots());
        }
        let provider = SdkTracerProvider::builder()
            .with_batch_exporter(exporter.build().ok().context(wrong_url)?)
            .with_sampler(Sampler::ParentBased(Sampler::TraceIdRatioBased(self.trace_ratio).into()))
            .with_resource(Resource::builder().with_service_name(service).build());
        Ok(Some(provider.build()))
    }
}
