//! Writes a report when ggrs finds a desync.

use std::fs;
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_ggrs::Session;
use bevy_ggrs::ggrs::{Config, GgrsEvent};

use super::History;

/// An event of the ggrs session. It comes only with [`RollbackPlugin::reports`](super::RollbackPlugin::reports).
#[derive(Message, Deref)]
pub struct SessionEvent<C: Config>(pub GgrsEvent<C>);

#[derive(Resource)]
pub(super) struct Folder(pub PathBuf);

pub(super) fn watch<C: Config>(
    session: Option<ResMut<Session<C>>>,
    (history, folder): (Res<History>, Res<Folder>),
    mut out: MessageWriter<SessionEvent<C>>,
    mut has_reported: Local<bool>,
) {
    let events: Vec<_> = match session.map(ResMut::into_inner) {
        Some(Session::P2P(session)) => {
            let events: Vec<_> = session.events().collect();
            for event in &events {
                // Every later checksum differs too, and its report would have lost the cause.
                if let GgrsEvent::DesyncDetected { frame, addr, .. } = event
                    && !std::mem::replace(&mut *has_reported, true)
                {
                    let other =
                        session.handles_by_address(addr.clone()).into_iter().min().unwrap_or_default();
                    match write(&history, other, *frame, &folder.0) {
                        Ok(path) => {
                            error!("desync at frame {frame}: `tautline diff` reads {}", path.display())
                        }
                        Err(cause) => error!("desync at frame {frame}, with no report: {cause}"),
                    }
                }
            }
            events
        }
        Some(Session::Spectator(session)) => session.events().collect(),
        _ => {
            *has_reported = false;
            return;
        }
    };
    out.write_batch(events.into_iter().map(SessionEvent));
}

fn write(
    history: &History,
    other: usize,
    frame: i32,
    folder: &Path,
) -> Result<PathBuf, Box<dyn std::error::Error>> {
    let report = history.report(other)?.ok_or("the session has not begun")?;
    let path = folder.join(format!("seat-{}-frame-{frame}.desync", report.seat().unwrap_or_default()));
    let partial = path.with_extension("partial");
    let written = fs::create_dir_all(folder)
        .and_then(|()| fs::write(&partial, report.to_bytes()))
        .and_then(|()| fs::rename(&partial, &path));
    written.map_err(|cause| format!("{}: {cause}", path.display()))?;
    Ok(path)
}
