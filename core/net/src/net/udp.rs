//! A ggrs socket on an address of the caller's choice.

use alloc::vec::Vec;
use core::fmt;
use core::net::SocketAddr;
use std::io::{self, ErrorKind};
use std::net::{self, ToSocketAddrs};

use ggrs::{Message, NonBlockingSocket};
use tautline_base::codec;

/// The most datagrams that one poll takes, so that a flood cannot hold up a frame for ever.
const MOST_DATAGRAMS: usize = 1024;

/// A UDP socket for a [`Match`](super::Match) or for ggrs. ggrs's own binds every interface.
pub struct UdpSocket {
    socket: net::UdpSocket,
    buffer: Vec<u8>,
}

impl UdpSocket {
    /// Binds this address, and no other. Port 0 takes any free one.
    ///
    /// # Errors
    /// The address is in use, or is not this machine's.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let socket = net::UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, buffer: alloc::vec![0; 1 << 16] })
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
        // A datagram that cannot be sent is as good as lost.
        _ = self.socket.send_to(&bytes, address);
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut messages = Vec::new();
        for _ in 0..MOST_DATAGRAMS {
            match self.socket.recv_from(&mut self.buffer) {
                Ok((length, from)) => {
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
