//! Writes a seeded benchmark and runs for timing: `workload FOLDER SAMPLES RUNS`.
//!
//! The runs are the truth with noise added, and stand for no real predictor.

use std::{
    env,
    error::Error,
    fmt::Write as _,
    fs::{self, File},
    io::{BufWriter, Write},
    path::PathBuf,
};

use fastrand::Rng;

const WORLDS: usize = 64;
const STATES: [&str; 10] =
    ["new", "assigned", "waiting", "approved", "declined", "resolved", "cancelled", "shipped", "overdue", "paid"];

struct Change {
    table: String,
    record: u64,
    field: u32,
    old: &'static str,
    new: String,
    tier: u8,
}

struct Sample {
    world: usize,
    trajectory: usize,
    step: u8,
    tool: usize,
    changes: Vec<Change>,
}

impl Sample {
    fn id(&self) -> String {
        format!("w{}/t{}/{}", self.world, self.trajectory, self.step)
    }

    fn is_shifted(&self) -> bool {
        self.world >= WORLDS * 5 / 8
    }
}

fn state(random: &mut Rng) -> &'static str {
    STATES[random.usize(..STATES.len())]
}

/// A choice, a flag, a reference, an amount or a sentence, as audit logs have them.
fn value(random: &mut Rng) -> String {
    match random.u8(..20) {
        0..7 => state(random).into(),
        7..12 => random.u8(..2).to_string(),
        12..15 => format!("{:032x}", random.u128(..)),
        15..18 => random.u32(..10_000).to_string(),
        _ => [(); 6].map(|()| state(random)).join(" "),
    }
}

fn sample(random: &mut Rng, trajectory: usize, step: u8) -> Sample {
    let (world, tool, mut changes) = (trajectory % WORLDS, random.usize(..12), Vec::new());
    for depth in 0..if random.u8(..100) == 0 { 0 } else { random.usize(1..=5) } {
        let (table, record) =
            (format!("u_w{world}_table_{}", (tool + depth * random.usize(1..12)) % 12), random.u64(..));
        for _ in 0..random.u8(2..=8) {
            let field = random.u32(..32);
            let new = if field < 2 {
                format!("2026-05-{:02} 09:{:02}:00", random.u8(1..29), random.u8(..60))
            } else {
                value(random)
            };
            let old = if random.u8(..10) < 3 { state(random) } else { "" };
            let tier = if depth == 0 { 1 } else { 2 + u8::from(random.u8(..10) == 0) };
            changes.push(Change { table: table.clone(), record, field, old, new, tier });
        }
    }
    Sample { world, trajectory, step, tool, changes }
}

fn truth_line(sample: &Sample) -> String {
    let Sample { world, trajectory, step, tool, .. } = sample;
    let change = |Change { table, record, field, old, new, tier }: &Change| {
        format!(
            r#"{{"table":"{table}","record":"{record:016x}","field":"u_field_{field}","old":"{old}","new":"{new}","tier":{tier}}}"#
        )
    };
    format!(
        r#"{{"id":"{}","world":"w{world}","split":"{}","trajectory":"w{world}/t{trajectory}","step":{step},"tags":{{"industry":"i{}"}},"action":{{"tool":"update_table_{tool}","parameters":{{"u_state":"{}"}}}},"changes":[{}]}}"#,
        sample.id(),
        if sample.is_shifted() { "shift" } else { "in_distribution" },
        world % 6,
        STATES[trajectory % STATES.len()],
        sample.changes.iter().map(change).collect::<Vec<_>>().join(","),
    )
}

/// `skill` is the chance of naming a first-tier field at the first step, in distribution and under shift.
fn predicted_line(random: &mut Rng, sample: &Sample, skill: [f64; 2]) -> Result<String, std::fmt::Error> {
    let mut line = format!(r#"{{"id":"{}","#, sample.id());
    if random.u8(..200) == 0 {
        return Ok(line + r#""error":"timeout"}"#);
    }
    line += r#""changes":["#;
    for Change { table, field, old, new, tier, .. } in &sample.changes {
        let chance =
            skill[usize::from(sample.is_shifted())] - 0.04 * f64::from(sample.step) - 0.15 * f64::from(tier - 1);
        let (field, new) = match (random.f64() < chance, random.u8(..5)) {
            (true, 0) => (*field, &value(random)),
            (true, _) => (*field, new),
            (false, 0 | 1) => continue,
            (false, _) => (random.u32(..40), new),
        };
        write!(line, r#"{{"table":"{table}","field":"u_field_{field}","old":"{old}","new":"{new}"}},"#)?;
    }
    Ok(line.trim_end_matches(',').to_owned() + "]}")
}

fn main() -> Result<(), Box<dyn Error>> {
    let [folder, samples, runs] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: workload FOLDER SAMPLES RUNS".into());
    };
    let (folder, count, mut random) = (PathBuf::from(folder), samples.parse()?, Rng::with_seed(1));
    let mut steps = random.fork();
    let places = (0..).flat_map(|trajectory| (1..=steps.u8(3..=5)).map(move |step| (trajectory, step)));
    let samples: Vec<_> = places.take(count).map(|(trajectory, step)| sample(&mut random, trajectory, step)).collect();

    fs::create_dir_all(folder.join("runs"))?;
    let mut out = BufWriter::new(File::create(folder.join("benchmark.jsonl"))?);
    writeln!(out, r#"{{"benchmark":{{"simulated":true}}}}"#)?;
    samples.iter().try_for_each(|sample| writeln!(out, "{}", truth_line(sample)))?;
    out.flush()?;
    for run in 0..runs.parse::<usize>()? {
        let at_home = 0.6 + 0.4 * random.f64();
        let skill = [at_home, at_home * (0.4 + 0.6 * random.f64())];
        let mut out = BufWriter::with_capacity(1 << 20, File::create(folder.join(format!("runs/run-{run:03}.jsonl")))?);
        for sample in &samples {
            writeln!(out, "{}", predicted_line(&mut random, sample, skill)?)?;
        }
        out.flush()?;
    }
    Ok(())
}
