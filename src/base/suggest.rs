//! "Did you mean": the known name that is nearest to a misspelt one.

/// Longer names are not typos, and comparing them costs quadratic time.
const LONGEST_NAME: usize = 64;
/// Of more candidates than anyone would read, only a few are shown.
const MOST_LISTED: usize = 50;
const FEW: usize = 8;

/// The candidate nearest to `name`, if one is within a third of its length in edits.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let reach = (name.len() / 3).max(1);
    let name = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= reach)
        .map(|candidate| {
            (
                strsim::osa_distance(&name, &candidate.to_lowercase()),
                candidate,
            )
        })
        .filter(|(distance, _)| *distance <= reach && *distance < name.len())
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The end of an error message: the nearest candidate, or else those to choose from.
pub fn hint<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let mut candidates: Vec<&str> = candidates.into_iter().collect();
    match closest(name, candidates.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if candidates.is_empty() => "there are none".to_owned(),
        None if candidates.len() > MOST_LISTED => {
            let name = name[..name.floor_char_boundary(LONGEST_NAME)].to_lowercase();
            let likeness = |it: &str| strsim::jaro_winkler(&name, &it.to_lowercase());
            candidates.sort_by(|one, other| likeness(other).total_cmp(&likeness(one)));
            let (count, nearest) = (candidates.len(), candidates[..FEW].join(", "));
            format!("the nearest of {count} names are: {nearest}")
        }
        None => format!("choose from: {}", candidates.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_name_is_suggested() {
        assert_eq!(closest("wrtie", ["read", "write"]), Some("write"));
        assert_eq!(closest("x", ["y"]), None);
        assert_eq!(
            hint("network", ["read", "write"]),
            "choose from: read, write"
        );
    }
}
