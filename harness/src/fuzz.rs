//! `tautline fuzz`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tautline::fuzz::{self, Coverage, Fuzzer, NoGame};
use tautline::scene::Scene;

use crate::failure::{Failure, Status};
use crate::output::Output;
use crate::report::{Progress, Summary};

/// The summary names no more later cases than this for each kind of failure.
const MOST_LISTED: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// Decides every case
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// How many cases the campaign has
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    cases: u64,
    /// Run only share I of N of those cases, with I from 1 to N
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = shard)]
    shard: (u64, u64),
    /// Run only the case with this number
    #[arg(long, value_name = "K", conflicts_with_all = ["cases", "shard"])]
    case: Option<u64>,
    /// How long each case is
    #[arg(long, value_name = "N", default_value_t = Fuzzer::<NoGame>::TICKS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    ticks: u64,
    /// Fuzz this scene instead of generated worlds
    #[arg(long, value_name = "FILE")]
    scene: Option<PathBuf>,
    /// Give random commands in the scene too
    #[arg(long, requires = "scene", conflicts_with_all = ["passive", "roped"])]
    random_commands: bool,
    /// Check every case's energy: generate only worlds that nothing drives, or take the scene for one
    #[arg(long)]
    passive: bool,
    /// Check every rope for crossings and stretch: generate only roped parties, tangles and nets, or take the scene for such
    #[arg(long)]
    roped: bool,
    /// Go on after a failure, and save the first case of each kind
    #[arg(long)]
    keep_going: bool,
    /// How many cases to run at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The folder for a failure's scene and replay
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    out: PathBuf,
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    let parts = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parts.filter(|(index, count)| (1..=*count).contains(index)).ok_or("it must be I/N, with I from 1 to N")
}

pub fn fuzz(arguments: &Arguments) -> Result<Summary, Failure> {
    let &Arguments { seed, cases, shard: (index, shards), case, ticks, ref out, .. } = arguments;
    if !out.is_dir() {
        return Err(Failure::file(out, "is not a folder"));
    }
    if index > cases {
        return Err(Failure::new(
            Status::BadInput,
            format!("--shard {index}/{shards} has none of the {cases} cases"),
        ));
    }
    let mut fuzzer = Fuzzer::default()
        .ticks(ticks)
        .passive(arguments.passive)
        .roped(arguments.roped)
        .keep_going(arguments.keep_going);
    fuzzer = fuzzer.threads(arguments.threads.unwrap_or(0).into());
    if let Some(path) = &arguments.scene {
        fuzzer = fuzzer.scene(Scene::from_file(path)?).random_commands(arguments.random_commands);
    }
    let (first, count) = case.map_or((index - 1, (cases - index) / shards + 1), |case| (case, 1));
    let mut progress = Progress::counting("case", count);
    let report = fuzzer
        .run(seed, (0..count).inspect(move |&done| progress.reach(done)).map(|done| first + done * shards));

    let mut summary = coverage(Summary::default(), &report.coverage);
    let mut failures = Vec::new();
    for failure in &report.failures {
        let (lines, fields) = arguments.save(failure);
        summary = summary.line(lines);
        failures.push(fields);
    }
    let failed: u64 = report.failures.iter().map(|failure| failure.count).sum();
    if !cfg!(debug_assertions) {
        summary =
            summary.line("this build does not check for overflow; one with `--profile fuzz` does".into());
    }
    let summary = summary
        .line(format!("seed {seed}: {} cases, {} ticks, {failed} failed", report.cases, report.ticks))
        .field("seed", seed)
        .field("cases", report.cases)
        .field("ticks", report.ticks)
        .field("overflow_checks", cfg!(debug_assertions))
        .field("failures", failures);
    Ok(if failed == 0 { summary } else { summary.failed() })
}

fn coverage(summary: Summary, coverage: &Coverage) -> Summary {
    let Coverage { commands, options, events, states, .. } = coverage;
    let groups = BTreeMap::from([
        ("commands", commands),
        ("options", options),
        ("events", events),
        ("states", states),
    ]);
    let summary =
        groups.iter().filter(|(_, counts)| !counts.is_empty()).fold(summary, |summary, (group, counts)| {
            let each: Vec<_> = counts.iter().map(|(name, cases)| format!("{name} {cases}")).collect();
            summary.line(format!("{group} reached, in so many cases: {}", each.join(", ")))
        });
    let missed = coverage.missed();
    let line =
        format!("not reached: {}", if missed.is_empty() { "nothing".into() } else { missed.join(", ") });
    summary.line(line).field("reached", json!(groups)).field("missed", missed)
}

impl Arguments {
    /// Writes a failure's files, and describes it for people and for programs.
    fn save(&self, failure: &fuzz::Failure) -> (String, Value) {
        let repeat = self.command_for(failure.case);
        let scene = failure
            .scene
            .as_ref()
            .map(|scene| format!("# {}\n{scene}", repeat.replace(char::is_control, " ")));
        let mut lines = format!("\n{failure}\n");
        if failure.count > 1 {
            let others = Vec::from_iter(failure.others.iter().take(MOST_LISTED).map(u64::to_string));
            let more = if failure.others.len() > MOST_LISTED { " and more" } else { "" };
            lines += &format!("{} cases fail in this way: also {}{more}\n", failure.count, others.join(", "));
        }
        let mut files = Vec::new();
        for (extension, bytes) in
            [("toml", scene.as_ref().map(String::as_bytes)), ("replay", Some(&failure.replay[..]))]
        {
            let path = self.out.join(format!("fuzz-{}-{}.{extension}", failure.seed, failure.case));
            // What was found matters more than a file that cannot be written.
            match bytes.map(|bytes| self.write(&path, bytes)) {
                Some(Ok(())) => files.push(path.display().to_string()),
                Some(Err(error)) => lines += &format!("{}\n", error.message),
                None => {}
            }
        }
        files.iter().for_each(|file| lines += &format!("saved {file}\n"));
        let fuzz::Failure { case, count, others, check, tick, message, differences, .. } = failure;
        let fields = json!({
            "case": case, "count": count, "others": others, "check": check.to_string(), "tick": tick,
            "message": message, "differences": differences, "files": files, "repeat": repeat,
        });
        (format!("{lines}repeat it with: {repeat}\n"), fields)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        let taken = Vec::from_iter(self.scene.as_deref().map(|scene| ("scene", scene)));
        let output = Output::create(path, &taken)?;
        output.writer().write_all(bytes).map_err(|error| output.failure(&error))?;
        output.commit()
    }

    fn command_for(&self, case: u64) -> String {
        let mut command = format!("tautline fuzz --seed {} --case {case} --ticks {}", self.seed, self.ticks);
        if let Some(scene) = &self.scene {
            command += &format!(" --scene '{}'", scene.display().to_string().replace('\'', r"'\''"));
        }
        let flags = [
            (self.random_commands, " --random-commands"),
            (self.passive, " --passive"),
            (self.roped, " --roped"),
        ];
        command + &String::from_iter(flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)))
    }
}
