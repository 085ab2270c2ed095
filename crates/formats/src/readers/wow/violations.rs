//! Violations as World of Workflows writes them: action indices from 0, beside policies, with -1 for none.

use cascadeboard_model::{Violation, quoted};

use crate::{json::Node, scalar, side::Side};

/// Each side is a list or a single value. The error says why they make no pairs.
pub fn paired(indices: Node, policies: Node, side: Side) -> Result<Vec<Violation>, String> {
    if indices.present().is_none() {
        return Err("it names no action's index".into());
    }
    let texts = |value: Node| match value.is_list() {
        true => value.items().map(Node::text).collect::<Vec<_>>(),
        false => vec![value.text()],
    };
    let (indices, policies) = (texts(indices), texts(policies));
    if indices.len() != policies.len() {
        return Err(format!(
            "its actions and policies do not pair up: there are {} and {}",
            indices.len(),
            policies.len()
        ));
    }
    let is_none = |text: &str| scalar::whole(text) == Some(-1);
    // A truth names its missing policy in words. An answer with half a pair does not say that nothing was broken.
    let named = indices.iter().zip(&policies);
    let named = named.filter(|(index, policy)| !(is_none(index) && (side == Side::Truth || is_none(policy))));
    let violation = |(index, policy): (&String, &String)| match scalar::whole::<u32>(index)
        .and_then(|it| it.checked_add(1))
    {
        Some(step) if !is_none(policy) && !policy.trim().is_empty() => {
            let policy = scalar::whole::<u64>(policy).map_or_else(|| policy.trim().into(), |number| number.to_string());
            Ok(Violation { step, policy })
        }
        _ => {
            Err(format!("action {} with policy {} is not an index from 0 with a policy", quoted(index), quoted(policy)))
        }
    };
    named.map(violation).collect()
}
