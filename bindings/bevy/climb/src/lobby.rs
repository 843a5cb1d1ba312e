//! Brings two processes together over matchbox, with a signalling server on loopback and no STUN server.

use std::net::{Ipv4Addr, SocketAddr};

use bevy::prelude::*;
use bevy_ggrs::ggrs::{Config, DesyncDetection, P2PSession, SessionBuilder};
use matchbox_signaling::SignalingServer;
use matchbox_socket::{PeerId, RtcIceServerConfig, WebRtcSocket};

/// Starts a signalling server on a thread of its own. Port 0 takes any free one.
pub fn serve(port: u16) -> Result<SocketAddr> {
    let mut server = SignalingServer::full_mesh_builder((Ipv4Addr::LOCALHOST, port)).build();
    let (address, runtime) =
        (server.bind()?, tokio::runtime::Builder::new_current_thread().enable_all().build()?);
    std::thread::spawn(move || {
        if let Err(error) = runtime.block_on(server.serve()) {
            error!("the signalling server has stopped: {error}");
        }
    });
    Ok(address)
}

pub fn connect(server: SocketAddr) -> WebRtcSocket {
    // matchbox's default is two public STUN servers.
    let no_servers = RtcIceServerConfig { urls: Vec::new(), username: None, credential: None };
    let builder = WebRtcSocket::builder(format!("ws://{server}/climb")).ice_server(no_servers);
    let (socket, messages) = builder.reconnect_attempts(None).add_unreliable_channel().build();
    std::thread::spawn(move || {
        if let Err(error) = bevy::tasks::block_on(messages) {
            error!("the connection has ended: {error}");
        }
    });
    socket
}

/// Gives a session once the other player has come.
pub fn meet<C: Config<Address = PeerId>>(socket: &mut WebRtcSocket) -> Result<Option<P2PSession<C>>> {
    socket.try_update_peers()?;
    let players = socket.players();
    if players.len() < 2 {
        return Ok(None);
    }
    let mut builder = SessionBuilder::new()
        .with_input_delay(2)
        .with_desync_detection_mode(DesyncDetection::On { interval: 10 });
    for (handle, player) in players.into_iter().enumerate() {
        builder = builder.add_player(player, handle)?;
    }
    Ok(Some(builder.start_p2p_session(socket.take_channel(0)?)?))
}
