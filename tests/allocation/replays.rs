//! A replay of any length is recorded and verified in the same memory.

use std::io::{BufReader, BufWriter, Seek};

use tautline::replay::{Options, Recorder, Replay};
use tautline::{BodyDef, World, vec3};

/// The most bytes held at once while recording so many ticks to a file, and while verifying them.
fn peaks(ticks: u64) -> [u64; 2] {
    let (mut world, mut file) = (World::default(), tempfile::tempfile().unwrap());
    let ball = world.create_body(BodyDef::dynamic()).unwrap();
    let recording = allocation_counter::measure(|| {
        let options = Options::default().keyframe_interval(2);
        let mut recorder = Recorder::new(BufWriter::new(&file), &mut world, options).unwrap();
        for _ in 0..ticks {
            world.apply_force(ball, vec3!(0, 9.81, 0)).unwrap();
            recorder.step(&mut world).unwrap();
        }
        recorder.finish(&world).unwrap();
    });
    file.rewind().unwrap();
    let verifying = allocation_counter::measure(|| {
        assert_eq!(Replay::open(BufReader::new(file)).unwrap().verify(|_| {}).unwrap(), world.hash());
    });
    [recording.bytes_max, verifying.bytes_max]
}

#[test]
fn ten_times_the_ticks_take_no_more_memory() {
    // The shorter one already has more keyframes than a reader's index holds.
    assert_eq!(peaks(2_500), peaks(25_000));
}
