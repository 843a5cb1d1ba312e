//! A host that rolls back by itself.

use std::io::Cursor;

use tautline::net::{DesyncReport, Ledger, Notice};
use tautline::replay::{Buffer, Options, Part, Replay};
use tautline::rollback::{self, Error, Game, Player};
use tautline::{Vec3, World};

use super::{Fault, Rally, input, start, straight};

fn frame(ledger: &mut Ledger, world: &mut World, game: &mut Rally, guess: Option<i8>) -> Result<(), Error> {
    let players = [0, 1].map(|seat| Player::new(guess.unwrap_or(input(world.tick(), seat))));
    game.before_step(world, &players);
    ledger.step(world).and(ledger.note(&players[..], game))
}

/// Guesses two ticks wrongly before each true one.
fn play(fault: Option<(u64, Fault)>) -> (Ledger, World, Vec<u8>, Vec<Notice>) {
    let ((mut world, mut game), buffer, mut notices) = (start(60), Buffer::default(), Vec::new());
    game.fault = fault;
    let mut ledger = Ledger::new(&mut world, &game, false).unwrap();
    ledger.record(buffer.clone(), Options::default().keyframe_interval(25)).unwrap();
    for tick in 0..60 {
        let (mark, saved) = (ledger.mark(&world), game.clone());
        (0..2).for_each(|_| frame(&mut ledger, &mut world, &mut game, Some(3)).unwrap());
        notices.extend(ledger.confirm(tick, 20));
        ledger.rewind(&mut world, &mark).unwrap();
        game = saved;
        frame(&mut ledger, &mut world, &mut game, None).unwrap();
        notices.extend(ledger.confirm(tick + 1, 20));
    }
    ledger.finish_recording().unwrap();
    (ledger, world, buffer.take(), notices)
}

#[test]
fn it_records_and_confirms_only_what_was_not_undone() {
    let (_, world, file, notices) = play(None);
    assert_eq!(world.hash(), straight(60, &[0; 2]).0.hash());
    let (mut replay, mut events) = (Replay::open(Cursor::new(file)).unwrap(), Vec::new());
    rollback::verify(&mut replay, start(60).1, |world| events.extend_from_slice(world.events())).unwrap();
    let confirmed =
        notices.iter().filter_map(|it| if let Notice::Confirmed(event) = it { Some(event) } else { None });
    assert!(events.len() > 3 && confirmed.eq(&events));
    let withdrawn = notices.iter().filter(|it| matches!(it, Notice::Withdrawn(_))).count();
    assert!(withdrawn > 60 && notices.len() == 2 * (withdrawn + events.len()));
}

#[test]
fn two_reports_name_the_command_and_the_field() {
    let report =
        |fault| DesyncReport::from_bytes(&play(fault).0.report(Some(0), 1).unwrap().to_bytes()).unwrap();
    let [sound, pushed, scored] = [None, Some((50, Fault::Push)), Some((50, Fault::Score))].map(report);
    assert_eq!(sound.agreed_tick(), 40);
    assert_eq!(sound.diff(&pushed).unwrap().commands.unwrap().tick, 50);
    assert_eq!(sound.diff(&scored).unwrap().game_fields[0].path, "score");
}

#[test]
fn a_mark_holds_the_commands_since_its_step_and_a_sync_test_names_what_differs() {
    for (fault, part, words) in [(Fault::Push, Part::World, "velocity"), (Fault::Score, Part::Game, "score")]
    {
        let (mut world, mut game) = start(60);
        let mut ledger = Ledger::new(&mut world, &game, true).unwrap();
        world.apply_impulse(game.load, Vec3::Z).unwrap();
        let (mark, saved, hash) = (ledger.mark(&world), game.clone(), world.hash());
        for fault in [None, None, Some((0, fault))] {
            ledger.rewind(&mut world, &mark).unwrap();
            assert_eq!(world.hash(), hash);
            game = Rally { fault, ..saved.clone() };
            let outcome = frame(&mut ledger, &mut world, &mut game, None);
            assert_eq!(outcome.is_err(), fault.is_some());
            if let Err(error) = outcome {
                assert!(matches!(error, Error::Desync { tick: 1, part: found, .. } if found == part));
                assert!(error.to_string().contains(words), "{error}");
            }
        }
        world.step();
        assert!(ledger.step(&mut world).unwrap_err().to_string().contains("stepped"));
    }
}
