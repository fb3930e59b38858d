//! Sits between the services and a store, to count what passes, slow it or break the connection.

use std::{
    collections::HashMap,
    net::Ipv4Addr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::{Notify, watch},
};
use tokio_util::task::AbortOnDropHandle;

/// A TCP proxy on loopback.
pub struct Proxy {
    port: u16,
    control: Arc<Control>,
    _accepting: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Control {
    speaks_postgres: bool,
    is_cut: watch::Sender<bool>,
    delay: Mutex<Option<Duration>>,
    statements: Mutex<Vec<String>>,
    trap: Mutex<Option<Arc<Trap>>>,
}

/// Catches the next request that contains some text.
pub struct Trap {
    text: String,
    /// Whether the store still gets the request, so that it is the reply that is held.
    deliver: bool,
    sprung: Notify,
    /// Whether to go on or to drop the connection, once the test has decided.
    verdict: watch::Sender<Option<bool>>,
}

impl Trap {
    /// Waits until something is being held.
    pub async fn sprung(&self) {
        let sprung = tokio::time::timeout(Duration::from_mins(1), self.sprung.notified());
        sprung.await.unwrap_or_else(|_| panic!("nothing had {:?} in it", self.text));
    }

    /// Lets it through.
    pub fn release(&self) {
        self.verdict.send_replace(Some(true));
    }

    /// Drops it, and its connection.
    pub fn sever(&self) {
        self.verdict.send_replace(Some(false));
    }

    async fn hold(&self) -> io::Result<()> {
        self.sprung.notify_one();
        match *self.verdict.subscribe().wait_for(Option::is_some).await.map_err(io::Error::other)? {
            Some(true) => Ok(()),
            _ => Err(io::ErrorKind::ConnectionAborted.into()),
        }
    }
}

impl Proxy {
    pub(crate) async fn start(target: u16, speaks_postgres: bool) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let control = Arc::new(Control { speaks_postgres, ..Control::default() });
        let shared = control.clone();
        let accepting = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let control = shared.clone();
                tokio::spawn(async move {
                    let mut is_cut = control.is_cut.subscribe();
                    tokio::select! {
                        biased;
                        _ = is_cut.wait_for(|&cut| cut) => {}
                        _ = control.relay(client, target) => {}
                    }
                });
            }
        });
        Self { port, control, _accepting: AbortOnDropHandle::new(accepting) }
    }

    pub(crate) fn port(&self) -> u16 {
        self.port
    }

    /// Drops every connection and refuses new ones, or lets them in again.
    pub fn set_cut(&self, cut: bool) {
        self.control.is_cut.send_replace(cut);
    }

    /// Holds each reply from now on for this long.
    pub fn set_delay(&self, delay: Duration) {
        *self.control.delay.lock() = Some(delay);
    }

    /// The SQL statements that have been run since this was last asked.
    pub fn take_statements(&self) -> Vec<String> {
        std::mem::take(&mut self.control.statements.lock())
    }

    /// Holds the next request that contains `text`, before the store sees it.
    pub fn trap_request(&self, text: &str) -> Arc<Trap> {
        self.set_trap(text, false)
    }

    /// Holds the reply to the next request that contains `text`.
    pub fn trap_reply(&self, text: &str) -> Arc<Trap> {
        self.set_trap(text, true)
    }

    fn set_trap(&self, text: &str, deliver: bool) -> Arc<Trap> {
        let trap = Trap {
            text: text.into(),
            deliver,
            sprung: Notify::new(),
            verdict: watch::Sender::new(None),
        };
        self.control.trap.lock().insert(Arc::new(trap)).clone()
    }
}

impl Control {
    async fn relay(&self, mut client: TcpStream, target: u16) -> io::Result<()> {
        let mut store = TcpStream::connect((Ipv4Addr::LOCALHOST, target)).await?;
        client.set_nodelay(true)?;
        store.set_nodelay(true)?;
        let ((mut requests, mut to_client), (mut replies, mut to_store)) =
            (client.split(), store.split());
        let armed = Mutex::new(None::<Arc<Trap>>);
        let started = AtomicBool::new(false);

        let upstream = async {
            let (mut buffer, mut prepared) = (Vec::new(), HashMap::new());
            loop {
                buffer.clear();
                let text = if self.speaks_postgres {
                    read_message(&mut requests, &mut buffer, started.swap(true, SeqCst)).await?;
                    let sql = statement(&buffer, &mut prepared);
                    self.statements.lock().extend(sql.clone());
                    sql.unwrap_or_default()
                } else if requests.read_buf(&mut buffer).await? > 0 {
                    String::from_utf8_lossy(&buffer).into_owned()
                } else {
                    return Ok(());
                };
                let trap = self.trap.lock().take_if(|trap| text.contains(&trap.text));
                match trap {
                    Some(trap) if trap.deliver => *armed.lock() = Some(trap),
                    Some(trap) => trap.hold().await?,
                    None => {}
                }
                to_store.write_all(&buffer).await?;
            }
        };
        let downstream = async {
            let mut buffer = Vec::with_capacity(16_384);
            while replies.read_buf(&mut buffer).await? > 0 {
                let trap = armed.lock().take();
                if let Some(trap) = trap {
                    trap.hold().await?;
                }
                let delay = *self.delay.lock();
                if let Some(delay) = delay {
                    tokio::time::sleep(delay).await;
                }
                to_client.write_all(&buffer).await?;
                buffer.clear();
            }
            Ok(())
        };
        tokio::select! { ended = upstream => ended, ended = downstream => ended }
    }
}

/// Reads one message of Postgres's protocol. Only the first of a connection has no type byte.
async fn read_message(
    from: &mut (impl AsyncReadExt + Unpin),
    buffer: &mut Vec<u8>,
    typed: bool,
) -> io::Result<()> {
    if typed {
        buffer.push(from.read_u8().await?);
    }
    let length = from.read_u32().await?;
    buffer.extend(length.to_be_bytes());
    from.take(u64::from(length) - 4).read_to_end(buffer).await.map(drop)
}

/// The SQL that a message runs, if it runs any.
fn statement(message: &[u8], prepared: &mut HashMap<String, String>) -> Option<String> {
    let mut fields = message
        .get(5..)?
        .split(|&byte| byte == 0)
        .map(|field| String::from_utf8_lossy(field).into_owned());
    match message[0] {
        b'Q' => fields.next().filter(|sql| !sql.starts_with("SET ")),
        b'B' => prepared.get(&fields.nth(1)?).cloned(),
        b'P' => prepared.insert(fields.next()?, fields.next()?).and(None),
        _ => None,
    }
}
