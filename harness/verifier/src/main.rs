//! Verifies the replay on standard input, and prints its last tick and hash.

use std::io::{self, Cursor, Read};
use std::process::ExitCode;

use tautline::Snapshot;
use tautline::replay::Replay;

/// Also takes the last state through bytes, so that this target writes a state as well as reads one.
fn verify(file: &[u8]) -> Result<String, Box<dyn std::error::Error>> {
    let mut replay = Replay::open(Cursor::new(file))?;
    let hash = replay.verify(|_| {})?;
    if Snapshot::from_bytes(&replay.world().snapshot().to_bytes())?.hash() != hash {
        return Err("the last state changes on its way through bytes".into());
    }
    Ok(format!("tick {} hash {hash}", replay.world().tick()))
}

fn main() -> ExitCode {
    let mut file = Vec::new();
    match io::stdin().read_to_end(&mut file).map_err(Into::into).and_then(|_| verify(&file)) {
        Ok(line) => println!("{line}"),
        Err(error) => {
            println!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

/// WebAssembly has no standard streams, so `run.mjs` passes bytes in and out one at a time.
#[cfg(target_family = "wasm")]
#[allow(unsafe_code)]
mod exports {
    use std::cell::RefCell;
    use std::collections::VecDeque;

    thread_local!(static BYTES: RefCell<VecDeque<u8>> = RefCell::default());

    #[unsafe(no_mangle)]
    extern "C" fn put(byte: u8) {
        BYTES.with_borrow_mut(|bytes| bytes.push_back(byte));
    }

    /// Replaces the replay with the line to print, and gives the exit status.
    #[unsafe(no_mangle)]
    extern "C" fn verify() -> u8 {
        let outcome = super::verify(&Vec::from(BYTES.take()));
        let status = outcome.is_err().into();
        BYTES.set(outcome.unwrap_or_else(|error| error.to_string()).into_bytes().into());
        status
    }

    /// The line's next byte, or -1.
    #[unsafe(no_mangle)]
    extern "C" fn take() -> i32 {
        BYTES.with_borrow_mut(VecDeque::pop_front).map_or(-1, i32::from)
    }
}
