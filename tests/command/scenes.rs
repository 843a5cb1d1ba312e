//! Usage, scene files and the trace.

use serde_json::{Value, json};

use crate::sandbox::{SCENE, Sandbox};

fn trace(sandbox: &Sandbox, ticks: u32) -> Vec<Value> {
    sandbox.succeeds(&format!("run scene.toml --ticks {ticks} --trace trace.jsonl"));
    let text = String::from_utf8(sandbox.read("trace.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn help_and_version_succeed_and_bad_usage_does_not() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.succeeds("--version"), concat!("tautline ", env!("CARGO_PKG_VERSION")));
    for command in ["", "run", "verify", "synctest", "info"] {
        let help = sandbox.call(&format!("{command} --help"));
        assert!(help.status == Some(0) && help.stdout.contains("--json"), "{command}: {}", help.stderr);
    }
    sandbox.fails("", 2, "Usage");
    sandbox.fails("verfy scene.toml", 2, "'verify'");
    sandbox.fails("run scene.toml --ticks -1", 2, "--ticks");
    sandbox.fails("synctest scene.toml --rollback 0", 2, "--rollback");
    sandbox.fails("synctest scene.toml --ticks 9999999999", 2, "ticks");
    sandbox.fails("run absent.toml", 2, "absent.toml: cannot be read");
    sandbox.fails("run .", 2, "cannot be read");
}

#[test]
fn run_and_synctest_agree_at_any_rollback_depth() {
    let sandbox = Sandbox::new();
    for (ticks, rollback) in [(0, 8), (3, 8), (50, 1), (50, 30)] {
        let ending = sandbox.succeeds(&format!("run scene.toml --ticks {ticks}"));
        assert_eq!(
            sandbox.succeeds(&format!("synctest scene.toml --ticks {ticks} --rollback {rollback}")),
            ending
        );
        let summary = sandbox.call(&format!("run scene.toml --ticks {ticks} --json")).json();
        assert_eq!(format!("tick {} hash {}", summary["tick"], summary["hash"].as_str().unwrap()), ending);
    }
}

#[test]
fn encodings_and_line_ends_give_one_hash() {
    let sandbox = Sandbox::new();
    let want = sandbox.succeeds("run scene.toml --ticks 45");
    let windows = format!("\u{feff}# Kräne 🏗\n{SCENE}").replace("\r\n", "\n").replace('\n', "\r\n");
    let little = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [little, big, windows.into_bytes()] {
        sandbox.write("scene.toml", bytes);
        assert_eq!(sandbox.succeeds("run scene.toml --ticks 45"), want);
    }
}

#[test]
fn a_replay_in_place_of_a_scene_is_called_one() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("run scene.toml --ticks 1 --record a.replay");
    sandbox.fails("run a.replay", 2, "a.replay: is a replay, not a scene");
}

#[test]
fn other_encodings_and_empty_or_huge_files_are_refused() {
    let sandbox = Sandbox::new();
    for (bytes, place) in [(&b"\n# Kr\xe4ne"[..], "2:5"), (b"[\0w\0", "1:1"), (b"\xff\xfe#\0a", "1:2")] {
        sandbox.write("scene.toml", bytes);
        sandbox.fails("run scene.toml", 2, &format!("scene.toml:{place}: this is not UTF-8"));
    }
    sandbox.write("scene.toml", "");
    sandbox.fails("run scene.toml", 2, "scene.toml: the scene is empty");
    std::fs::File::create(sandbox.path("huge.toml")).unwrap().set_len((32 << 20) + 1).unwrap();
    sandbox.fails("run huge.toml", 2, "32 MiB");
}

#[test]
fn a_mistake_is_told_with_its_place_and_a_suggestion() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", "[[body]]\nname = \"load\"\n  mas = 3");
    let message = "scene.toml:3:3: body \"load\": unknown key `mas`; did you mean `mass`?";
    assert_eq!(sandbox.fails("synctest scene.toml", 2, message).stdout, "");
    let want = json!({
        "error": message, "status": 2, "file": "scene.toml", "line": 3, "column": 3, "key": "mas", "suggestion": "mass",
    });
    assert_eq!(sandbox.fails("run scene.toml --json", 2, message).json(), want);
}

#[test]
fn the_trace_has_a_line_for_each_tick_before_its_commands() {
    let sandbox = Sandbox::new();
    let lines = trace(&sandbox, 190);
    assert!(lines.iter().map(|line| line["tick"].as_u64().unwrap()).eq(0..=190));
    assert!(sandbox.succeeds("run scene.toml --ticks 190").ends_with(lines[190]["hash"].as_str().unwrap()));
    let has_line = |tick: usize| lines[tick]["ropes"].get("tag line").is_some();
    assert_eq!([40, 41, 180, 181].map(has_line), [false, true, true, false]);
    assert_eq!(lines[181]["events"][0], json!({ "type": "attachment_lost", "name": "cleat", "tag": 0 }));
    assert_eq!(
        lines[0]["attachments"]["shackle"],
        json!({ "along": [3.6000000001], "force": 0.0, "broken": false, "tag": 2 })
    );
    assert_eq!(lines[0]["ropes"]["hoist"]["points"][16], json!([0.0, -3.6000000001, 0.0]));
}

#[test]
fn the_trace_escapes_names_and_keeps_every_digit() {
    let sandbox = Sandbox::new();
    let scene = r#"body = [
        { name = "a \"b\" \\ \n 起", tag = 0xffffffffffffffff, position = [1999999.0000000002, -0.25, 0] },
        {},
    ]"#;
    sandbox.write("scene.toml", scene);
    let bodies = &trace(&sandbox, 0)[0]["bodies"];
    assert_eq!(bodies["a \"b\" \\ \n 起"]["tag"], u64::MAX);
    assert_eq!(bodies["body#1.0"]["rotation"], json!([0.0, 0.0, 0.0, 1.0]));
    let text = String::from_utf8(sandbox.read("trace.jsonl")).unwrap();
    assert!(text.contains("[1999999.0000000002,-0.2500000000,0.0000000000]"), "{text}");
}

#[test]
fn the_trace_shows_contacts_sleep_and_both_bodies_of_an_event() {
    let sandbox = Sandbox::new();
    let model = "v -9 0 -9\nv 9 0 -9\nv 9 0 9\nv -9 0 9\nf 1 2 3 4";
    sandbox.write("floor.obj", model);
    sandbox.write(
        "scene.toml",
        "body = [
            { name = 'floor', tag = 1, kind = 'fixed', shape = { type = 'mesh', file = 'floor.obj' } },
            { tag = 2, mass = 10, position = [3, 0.6, 1], shape = { type = 'sphere', radius = 0.5 } },
        ]
        rope = [{ name = 'cord', points = [[0, 5, 0], [0, 4, 0]] }]
        attachment = [{ actor = 'cord', particles = 'start' }]",
    );
    sandbox.fails("run scene.toml --trace floor.obj", 2, "is also the model");
    assert_eq!(sandbox.read("floor.obj"), model.as_bytes());
    let lines = trace(&sandbox, 90);
    let events: Vec<_> = lines.iter().flat_map(|line| line["events"].as_array().unwrap()).collect();
    let [event] = events[..] else { panic!("{events:?}") };
    let wanted = json!({
        "type": "touched", "name": "floor", "tag": 1, "other": "", "other_tag": 2,
        "normal": [0.0, 1.0, 0.0], "parts": [0, 0], "part_tags": [1, 2], "point": event["point"], "speed": event["speed"],
    });
    assert_eq!(*event, wanted);
    // It has fallen 0.1 m.
    assert!((event["speed"].as_f64().unwrap() - (2.0 * 9.81 * 0.1f64).sqrt()).abs() < 0.1);
    assert!(
        (0..3).all(|axis| (event["point"][axis].as_f64().unwrap() - [3.0, 0.0, 1.0][axis]).abs() < 0.001)
    );
    for (line, asleep) in [(&lines[0], false), (&lines[90], true)] {
        assert_eq!([&line["bodies"]["body#1.0"]["asleep"], &line["ropes"]["cord"]["asleep"]], [asleep; 2]);
        assert_eq!(line["contacts"].as_array().unwrap().len(), usize::from(asleep));
    }
    let contact = &lines[90]["contacts"][0];
    assert_eq!((&contact["bodies"], &contact["sensor"]), (&json!(["floor", "body#1.0"]), &json!(false)));
    for (found, wanted) in
        [(&contact["force"], 98.1), (&contact["normal"][1], 1.0), (&contact["point"][0], 3.0)]
    {
        assert!((found.as_f64().unwrap() / wanted - 1.0).abs() < 0.01, "{contact}");
    }
}

#[test]
fn the_trace_shows_the_tackle_press_its_block_and_lift_four_times_its_pull() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", include_str!("../../replays/tackle.toml"));
    let lines = trace(&sandbox, 120);
    let number = |value: &Value| value.as_f64().unwrap();
    let (line, weight) = (&lines[120], 4_020.0 * 9.81);
    let contacts = line["ropes"]["fall"]["contacts"].as_array().unwrap().iter();
    let on_block = contacts.filter(|contact| contact["on"] == "block");
    let lift: f64 = on_block.map(|contact| -number(&contact["normal"][1]) * number(&contact["force"])).sum();
    for (found, wanted) in [
        (lift, weight),
        (number(&line["attachments"]["fall:end"]["force"]), weight / 4.0),
        (number(&line["bodies"]["load"]["velocity"][1]), 2.0 / 4.0),
    ] {
        assert!((found / wanted - 1.0).abs() < 0.03, "{found}, want {wanted}");
    }
}

#[test]
fn a_tie_and_a_join_are_traced_recorded_and_rolled_back() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "scene.toml",
        "[[rope]]\nname = 'line'\npoints = [[0, 0, 0], [0, -9, 0]]\nstatic_start = true
         [[rope]]\nname = 'sling'\npoints = [[0, -2, 0], [0, -3, 0]]
         [[command]]\ntick = 0\ndo = 'tie'\nrope = 'sling'\nplace = 'start'\nonto = 'line'\nat = 2\nslip_force = 5\nnew_name = 'hitch'
         [[command]]\ntick = 5\ndo = 'cut'\nrope = 'line'\nat = 7\nnew_name = 'tail'
         [[command]]\ntick = 8\ndo = 'join'\nrope = 'line'\nother = 'tail'
         [[command]]\ntick = 30\ndo = 'untie'\ntie = 'hitch'",
    );
    let lines = trace(&sandbox, 31);
    let (event, hitch) = (&lines[9]["events"][0], &lines[30]["attachments"]["hitch"]);
    assert_eq!([&event["type"], &event["name"], &event["other"]], ["rope_joined", "line", "tail"]);
    assert!((hitch["along"][0].as_f64().unwrap() - 2.6).abs() < 0.05, "{hitch}");
    assert!((hitch["force"].as_f64().unwrap() - 5.0).abs() < 0.05, "{hitch}");
    assert!(lines[31]["attachments"]["hitch"].is_null());
    let ending = sandbox.succeeds("run scene.toml --ticks 31 --record a.replay");
    assert_eq!(sandbox.succeeds("synctest scene.toml --ticks 31"), ending);
    sandbox.succeeds("verify a.replay");
    let info = sandbox.call("info a.replay --json").json();
    assert_eq!(["tie", "untie", "join"].map(|name| &info["commands"][name]), [1; 3], "{info}");
}
