use std::{
    net::{Ipv4Addr, TcpListener, UdpSocket},
    sync::atomic::{AtomicU16, Ordering},
};

/// A loopback port that stays this process's, also while the server on it is being restarted.
///
/// It is below the range that outgoing connections use, and holding the same UDP port keeps other
/// test processes off it.
pub fn reserve_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(12_000);
    loop {
        let address = (Ipv4Addr::LOCALHOST, NEXT.fetch_add(1, Ordering::Relaxed));
        assert!(address.1 < 32_000, "out of ports");
        if let (Ok(reservation), Ok(_)) = (UdpSocket::bind(address), TcpListener::bind(address)) {
            std::mem::forget(reservation);
            return address.1;
        }
    }
}
