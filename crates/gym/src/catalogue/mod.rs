//! Inventing a world from the data in the crate's `catalogue` folder.

mod patterns;
mod tables;
mod template;

use std::sync::LazyLock;

use cascadeboard_model::Text;
use compact_str::format_compact;

use self::{patterns::RuleBundle, tables::Blueprint, template::Vocabulary};
use crate::{
    draw::Draw,
    user::User,
    world::{Access, Dictionary, Habit, Keyed, Operation, Records, Rule, USUAL_DEPTH_LIMIT, World},
};

static INDUSTRIES: LazyLock<Keyed<Keyed<Text>>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../catalogue/industries.json")).expect("industries.json is JSON")
});

struct Size {
    name: &'static str,
    tables: (i64, i64),
    records_percent: u32,
}

const SIZES: [Size; 3] = [
    Size { name: "small", tables: (8, 11), records_percent: 100 },
    Size { name: "medium", tables: (12, 16), records_percent: 150 },
    Size { name: "large", tables: (17, 20), records_percent: 200 },
];

const ADOPTED_PERCENT: u8 = 65;
const DENIED_TABLE_PERCENT: u8 = 8;
const DENIED_RULE_PERCENT: u8 = 5;

pub struct NamedWorld {
    pub name: Text,
    pub world: World,
    /// Rules that would fit the world, and that it does not have.
    pub spare_rules: Vec<Rule>,
}

/// Successive indices take the industries and sizes in turn.
pub fn invent(seed: u64, index: usize, confounded: bool) -> NamedWorld {
    let draw = &mut Draw::new(seed, format_args!("world {index}"));
    let (industry, words) = INDUSTRIES.get_index(index % INDUSTRIES.len()).expect("the index is a remainder");
    let size = &SIZES[(index + index / INDUSTRIES.len()) % SIZES.len()];
    let vocabulary = Vocabulary::new(words, draw);
    let tables = Blueprint::choose(draw.between(size.tables.0, size.tables.1) as usize, &vocabulary, draw);
    let dictionary =
        Dictionary(tables.iter().map(|table| (vocabulary.table(&table.role), table.fields.clone())).collect());
    let (adopted, spare): (Vec<_>, Vec<_>) = RuleBundle::all(&vocabulary, draw)
        .into_iter()
        .filter(|bundle| bundle.fits(&dictionary))
        .partition(|_| draw.percent(ADOPTED_PERCENT));
    let mut world = World {
        tags: [("industry".into(), industry.clone()), ("world_size".into(), size.name.into())].into(),
        engine_seed: draw.between(0, 999_999) as u32,
        depth_limit: USUAL_DEPTH_LIMIT,
        dictionary,
        slas: adopted.iter().flat_map(|bundle| bundle.slas.clone()).collect(),
        rules: adopted.into_iter().flat_map(|bundle| bundle.rules).collect(),
        access: Access::default(),
        hidden_factors: Vec::new(),
        habits: Vec::new(),
        records: Records::default(),
    };
    world.access = restrict(&world, draw);
    for table in &tables {
        let fields = table.seeded.clone();
        let habit = Habit { operation: Operation::Insert, table: vocabulary.table(&table.role), fields, weight: 1 };
        seed_records(&mut world, &habit, table.records * size.records_percent / 100, draw);
    }
    let habits = tables.into_iter().flat_map(|table| table.actions);
    world.habits = habits.filter(|habit| world.check_habit(habit).is_ok()).collect();
    if confounded {
        world.hidden_factors = vocabulary.fill(include_str!("../../catalogue/factors.json"), draw);
    }
    NamedWorld {
        name: format_compact!("{}-{:02}", industry.replace('_', "-"), index + 1),
        world,
        spare_rules: spare.into_iter().flat_map(|bundle| bundle.rules).collect(),
    }
}

fn restrict(world: &World, draw: &mut Draw) -> Access {
    let tables = || world.dictionary.0.keys().cloned();
    let rules = world.rules.iter().map(|rule| rule.name.clone());
    Access {
        deny_rules_of: tables().filter(|_| draw.percent(DENIED_TABLE_PERCENT)).collect(),
        deny_rules: rules.filter(|_| draw.percent(DENIED_RULE_PERCENT)).collect(),
        deny_records_of: tables().filter(|_| draw.percent(DENIED_TABLE_PERCENT)).collect(),
    }
}

/// Inserts through the engine, so that totals, tasks and clocks agree with the world's rules.
fn seed_records(world: &mut World, habit: &Habit, count: u32, draw: &mut Draw) {
    let mut records = world.records.clone();
    for _ in 0..count {
        let mut action = User::new(&world.dictionary, &records).careful_action(habit, &records, 0, draw);
        action.id = records.free_id(&habit.table, 0, 1);
        world.perform(&mut records, &action, 0);
    }
    world.records = records;
}
