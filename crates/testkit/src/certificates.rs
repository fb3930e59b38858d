use std::path::{Path, PathBuf};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

/// An authority of a test's own, and a certificate that it signed for `127.0.0.1`, as PEM files.
pub struct Certificates {
    /// The authority's certificate.
    pub authority: PathBuf,
    /// The signed certificate.
    pub certificate: PathBuf,
    /// Its private key.
    pub key: PathBuf,
}

impl Certificates {
    /// Makes new ones in `dir`.
    pub fn create(dir: &Path) -> Self {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "Test authority");
        let authority =
            CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let names = ["127.0.0.1", "localhost"].map(String::from);
        let certificate =
            CertificateParams::new(names).unwrap().signed_by(&key, &authority).unwrap();

        let files = Self::at(dir);
        std::fs::write(&files.authority, authority.pem()).unwrap();
        std::fs::write(&files.certificate, certificate.pem()).unwrap();
        std::fs::write(&files.key, key.serialize_pem()).unwrap();
        files
    }

    /// Those that were made in `dir`, if any were.
    pub fn find(dir: &Path) -> Option<Self> {
        Some(Self::at(dir)).filter(|files| files.authority.exists())
    }

    fn at(dir: &Path) -> Self {
        Self {
            authority: dir.join("ca.pem"),
            certificate: dir.join("cert.pem"),
            key: dir.join("key.pem"),
        }
    }

    pub(crate) fn redis_settings(&self) -> String {
        let [authority, certificate, key] =
            [&self.authority, &self.certificate, &self.key].map(|it| it.display());
        format!(
            "tls-ca-cert-file {authority}\ntls-cert-file {certificate}\ntls-key-file {key}\n\
             tls-auth-clients no\ntls-replication yes\n"
        )
    }
}
