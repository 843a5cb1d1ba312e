//! A ggrs socket on an address of the caller's choice.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::fmt;
use core::net::{IpAddr, SocketAddr};
use std::io::{self, ErrorKind};
use std::net::{self, ToSocketAddrs};

use ggrs::{Message, NonBlockingSocket};
use socket2::{Domain, Socket, Type};
use tautline_base::codec;

/// The most datagrams that one poll takes, so that a flood cannot hold up a frame for ever.
const MOST_DATAGRAMS: usize = 1024;

/// A UDP socket for a [`Match`](super::Match) or for ggrs. ggrs's own binds every interface.
pub struct UdpSocket {
    socket: net::UdpSocket,
    buffer: Vec<u8>,
    is_ipv6: bool,
    /// The IPv4 peers that the caller names as `[::ffff:a.b.c.d]`, and so knows only in that form.
    mapped: BTreeSet<SocketAddr>,
}

impl UdpSocket {
    /// Binds this address, and no other. Port 0 takes any free one. `[::]` takes IPv4 and IPv6 on every
    /// interface, and an IPv4 peer then has its plain address.
    ///
    /// # Errors
    /// The address is in use, or is not this machine's.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let none = Err(io::Error::new(ErrorKind::InvalidInput, "the name stands for no address"));
        address.to_socket_addrs()?.fold(none, |bound, address| bound.or_else(|_| Self::bind_one(address)))
    }

    fn bind_one(address: SocketAddr) -> io::Result<Self> {
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        if address.is_ipv6() {
            // Systems differ in their default.
            socket.set_only_v6(false)?;
        }
        socket.bind(&address.into())?;
        socket.set_nonblocking(true)?;
        let buffer = alloc::vec![0; 1 << 16];
        Ok(Self { socket: socket.into(), buffer, is_ipv6: address.is_ipv6(), mapped: BTreeSet::new() })
    }

    /// The address that it has.
    ///
    /// # Errors
    /// The system cannot tell.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }
}

impl NonBlockingSocket<SocketAddr> for UdpSocket {
    fn send_to(&mut self, message: &Message, address: &SocketAddr) {
        let mut bytes = Vec::new();
        codec::encode(message, &mut bytes);
        let mut address = *address;
        match address.ip() {
            IpAddr::V4(ip) if self.is_ipv6 => address.set_ip(ip.to_ipv6_mapped().into()),
            IpAddr::V6(ip) if ip.to_ipv4_mapped().is_some() => _ = self.mapped.insert(address),
            _ => {}
        }
        // A datagram that cannot be sent is as good as lost.
        _ = self.socket.send_to(&bytes, address);
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut messages = Vec::new();
        for _ in 0..MOST_DATAGRAMS {
            match self.socket.recv_from(&mut self.buffer) {
                Ok((length, mut from)) => {
                    if !self.mapped.contains(&from) {
                        from.set_ip(from.ip().to_canonical());
                    }
                    messages.extend(codec::decode(&self.buffer[..length]).map(|it| (from, it)))
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // Some systems report here that an earlier datagram found nobody.
                Err(_) => {}
            }
        }
        messages
    }
}

impl fmt::Debug for UdpSocket {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.socket.fmt(formatter)
    }
}
