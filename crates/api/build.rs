//! Generates the messages, clients and servers from `proto/`, with no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

use prost_build::{Service, ServiceGenerator};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let mut files = fs::read_dir("proto/plaudit/v1")?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    files.sort();

    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_imports(true).include_source_info(true).open_files(files)?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;

    let stubs = Stubs {
        clients: tonic_prost_build::configure().build_server(false).service_generator(),
        servers: tonic_prost_build::configure().build_client(false).service_generator(),
    };
    prost_build::Config::new()
        .service_generator(Box::new(stubs))
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}

/// tonic's stubs, except that servers answer `List` and `Watch` calls with an `Encoded` message.
struct Stubs {
    clients: Box<dyn ServiceGenerator>,
    servers: Box<dyn ServiceGenerator>,
}

impl ServiceGenerator for Stubs {
    fn generate(&mut self, mut service: Service, out: &mut String) {
        self.clients.generate(service.clone(), out);
        for method in &mut service.methods {
            if method.name.starts_with("list_") || method.server_streaming {
                method.output_type = format!("crate::Encoded<super::{}>", method.output_type);
            }
        }
        self.servers.generate(service, out);
    }

    fn finalize(&mut self, out: &mut String) {
        self.clients.finalize(out);
        self.servers.finalize(out);
    }
}
