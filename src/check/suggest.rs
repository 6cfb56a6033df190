//! "Did you mean" suggestions, by optimal string alignment distance: O(mn) per candidate.

/// Longer than any real name; bounds the quadratic cost of a comparison.
const MAX_COMPARED_LEN: usize = 200;

/// The candidate closest to `name`, if it is close enough to be a typo.
///
/// A case-insensitive match always wins. Ties break alphabetically, so the result does not depend
/// on the order of the candidates.
pub fn closest_match<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lowercase = name.to_lowercase();
    let others = names.into_iter().filter(|candidate| *candidate != name);
    let near =
        others.filter_map(|other| Some((edit_distance(&lowercase, &other.to_lowercase())?, other)));
    near.min().map(|(_, candidate)| candidate)
}

/// Splits `nd6` into its count and its die, which should have a space between them.
pub fn split_count_and_die(name: &str) -> Option<(&str, &str)> {
    let before_sides = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let count = before_sides.strip_suffix(['d', 'D']).filter(|_| before_sides != name)?;
    Some(name.split_at(count.len())).filter(|_| !count.is_empty())
}

/// The edit distance, if it is at most a third of the longer name's length.
fn edit_distance(typed: &str, candidate: &str) -> Option<usize> {
    let longer = typed.chars().count().max(candidate.chars().count());
    if longer > MAX_COMPARED_LEN {
        return (typed == candidate).then_some(0);
    }
    Some(strsim::osa_distance(typed, candidate)).filter(|&distance| distance <= longer / 3)
}

#[cfg(test)]
mod tests {
    use super::closest_match;

    #[test]
    fn typos_match_and_unrelated_names_do_not() {
        let troops = ["militia", "grenadiers", "dragoons"];
        assert_eq!(closest_match("grenadeirs", troops), Some("grenadiers"));
        assert_eq!(closest_match("dragon", troops), Some("dragoons"));
        assert_eq!(closest_match("hussars", troops), None);
        assert_eq!(closest_match("x", ["y"]), None);
    }

    #[test]
    fn another_letter_case_wins() {
        assert_eq!(closest_match("VBU", ["VBV", "vbu"]), Some("vbu"));
    }
}
