//! Which values of a record go to which column, in which order. Changing this needs a new block version.

use std::collections::BTreeMap;

use cascadeboard_model::{Change, CodedChange, Json, Prediction, Sample, Task, Text, Tier, TrailingKeys, Usage};

use super::{
    Record,
    streams::{Column, Decoder, Encoder},
};

/// A number with a bit for each of `bits`, the first lowest.
fn flags<const N: usize>(bits: [bool; N]) -> u64 {
    bits.into_iter().rev().fold(0, |flags, bit| flags << 1 | u64::from(bit))
}

fn bits<const N: usize>(flags: u64) -> [bool; N] {
    std::array::from_fn(|index| flags >> index & 1 == 1)
}

fn write_map<V>(out: &mut Encoder, map: &BTreeMap<Text, V>, text: fn(&V) -> &str) {
    write_pairs(out, map.len(), map.iter().map(|(key, value)| (key.as_str(), text(value))));
}

/// A truth or an answer is stored in one map with the unknown keys.
fn write_trailing(out: &mut Encoder, keys: TrailingKeys) {
    write_pairs(out, keys.iter().count(), keys.iter().map(|(key, value)| (key, value.as_str())));
}

fn write_pairs<'a>(out: &mut Encoder, count: usize, pairs: impl Iterator<Item = (&'a str, &'a str)>) {
    out.count(count);
    for (key, value) in pairs {
        out.string(Column::Other, key);
        out.string(Column::Other, value);
    }
}

fn read_map<V>(input: &mut Decoder, value: fn(&str) -> V) -> Option<BTreeMap<Text, V>> {
    let pairs = input.list(|input| Some((input.string(Column::Other)?.into(), value(input.string(Column::Other)?))))?;
    Some(pairs.into_iter().collect())
}

fn json(text: &str) -> Json {
    Json::from_compact(text.into())
}

fn read_json(input: &mut Decoder) -> Option<Option<Json>> {
    Some(input.optional()?.map(Json::from_compact))
}

fn read_number_if(present: bool, input: &mut Decoder) -> Option<Option<u64>> {
    if present { input.number(Column::Other).map(Some) } else { Some(None) }
}

fn write_changes(out: &mut Encoder, changes: &[Change]) {
    out.count(changes.len());
    for Change { table, record, field, old, new, tier, rule, cause, extra } in changes {
        let present = flags([record.is_some(), rule.is_some(), cause.is_some(), !extra.is_empty()]);
        out.number(Column::Flags, present << 2 | u64::from(tier.map_or(0, Tier::number)));
        out.string(Column::Tables, table);
        out.string(Column::Fields, field);
        out.string(Column::Olds, old);
        out.string(Column::News, new);
        for text in [record, rule].into_iter().flatten() {
            out.string(Column::Other, text);
        }
        if let Some(cause) = cause {
            out.number(Column::Other, u64::from(*cause));
        }
        if !extra.is_empty() {
            write_map(out, extra, Json::as_str);
        }
    }
}

#[inline(always)]
fn read_parts(input: &mut Decoder) -> Option<CodedChange> {
    Some(CodedChange {
        table: input.position(Column::Tables)?,
        field: input.position(Column::Fields)?,
        old: input.position(Column::Olds)?,
        new: input.position(Column::News)?,
    })
}

/// All of a change but its four parts.
#[inline]
fn read_rest(input: &mut Decoder, flags: u64) -> Option<Change> {
    let [has_record, has_rule, has_cause, has_extra] = bits(flags >> 2);
    Some(Change {
        tier: Tier::from_number(flags & 3),
        record: if has_record { input.optional()? } else { None },
        rule: if has_rule { input.optional()? } else { None },
        cause: read_number_if(has_cause, input)?.map(|cause| cause as u32),
        extra: if has_extra { read_map(input, json)? } else { BTreeMap::new() },
        ..Change::default()
    })
}

pub fn read_change(input: &mut Decoder) -> Option<Change> {
    let (flags, CodedChange { table, field, old, new }) = (input.number(Column::Flags)?, read_parts(input)?);
    let [table, field, old, new] = [table, field, old, new].map(|position| input.strings[position as usize]);
    let (table, field, old, new) = (table.into(), field.into(), old.into(), new.into());
    Some(Change { table, field, old, new, ..read_rest(input, flags)? })
}

pub fn read_coded_changes(input: &mut Decoder, changes: &mut Vec<CodedChange>) -> Option<()> {
    for _ in 0..input.number(Column::Counts)? {
        let flags = input.number(Column::Flags)?;
        changes.push(read_parts(input)?);
        if flags >> 2 != 0 {
            read_rest(input, flags)?;
        }
    }
    Some(())
}

impl Record for Sample {
    fn write(&self, core: &mut Encoder, detail: &mut Encoder) {
        let Self { id, world, split, trajectory, step, tags, action, state, changes, truth: _, extra: _ } = self;
        core.string(Column::Other, id);
        for text in [world, split, trajectory] {
            core.optional(text.as_deref());
        }
        core.number(Column::Other, step.map_or(0, |step| u64::from(step) + 1));
        write_map(core, tags, Text::as_str);
        core.optional(action.as_ref().map(Json::as_str));
        write_changes(core, changes);
        detail.optional(state.as_ref().map(Json::as_str));
        write_trailing(detail, self.trailing_keys());
    }

    fn read_core(core: &mut Decoder, changes: impl FnOnce(&mut Decoder) -> Option<Vec<Change>>) -> Option<Self> {
        Some(Self {
            id: core.string(Column::Other)?.into(),
            world: core.optional()?,
            split: core.optional()?,
            trajectory: core.optional()?,
            step: core.number(Column::Other)?.checked_sub(1).map(|step| step as u32),
            tags: read_map(core, |value| value.into())?,
            action: read_json(core)?,
            changes: changes(core)?,
            ..Self::default()
        })
    }

    fn read_detail(&mut self, detail: &mut Decoder, task: Task) -> Option<()> {
        self.state = read_json(detail)?;
        self.extra = read_map(detail, json)?;
        self.read_as(task);
        Some(())
    }
}

impl Record for Prediction {
    fn write(&self, core: &mut Encoder, detail: &mut Encoder) {
        let Self { id, trial, changes, error, output, repaired, trace, usage, answer: _, extra: _ } = self;
        let Usage { latency_ms, input_tokens, output_tokens, cost_usd } = *usage;
        let figures = [latency_ms.map(f64::to_bits), input_tokens, output_tokens, cost_usd.map(f64::to_bits)];
        core.number(Column::Flags, flags(figures.map(|figure| figure.is_some())) << 1 | u64::from(*repaired));
        core.string(Column::Other, id);
        core.number(Column::Other, u64::from(*trial));
        core.optional(error.as_deref());
        figures.into_iter().flatten().for_each(|figure| core.number(Column::Other, figure));
        write_changes(core, changes);
        detail.optional(output.as_deref());
        detail.optional(trace.as_ref().map(Json::as_str));
        write_trailing(detail, self.trailing_keys());
    }

    fn read_core(core: &mut Decoder, changes: impl FnOnce(&mut Decoder) -> Option<Vec<Change>>) -> Option<Self> {
        let [repaired, has_latency, has_input, has_output, has_cost] = bits(core.number(Column::Flags)?);
        Some(Self {
            repaired,
            id: core.string(Column::Other)?.into(),
            trial: core.number(Column::Other)? as u32,
            error: core.optional()?,
            usage: Usage {
                latency_ms: read_number_if(has_latency, core)?.map(f64::from_bits),
                input_tokens: read_number_if(has_input, core)?,
                output_tokens: read_number_if(has_output, core)?,
                cost_usd: read_number_if(has_cost, core)?.map(f64::from_bits),
            },
            changes: changes(core)?,
            ..Self::default()
        })
    }

    fn read_detail(&mut self, detail: &mut Decoder, task: Task) -> Option<()> {
        self.output = detail.optional()?;
        self.trace = read_json(detail)?;
        self.extra = read_map(detail, json)?;
        self.read_as(task);
        Some(())
    }
}
