//! A snapshot of every diagnostic that checking or running a rule can give.
//!
//! Each example is named for its code, with any detail after `_for_`. It must produce that one
//! diagnostic and no other, so cascading errors fail here too. Each fix that its help spells is applied.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::fixes::{Attempt, assert_spells_only};
use crate::house_rules::GAME;
use crate::support::{self, RunOutput, TestDir};

/// What the snapshot shows, and what was checked, unless only running it finds the mistake.
struct Example(String, Option<Attempt>);

impl From<String> for Example {
    fn from(shown: String) -> Self {
        Self(shown, None)
    }
}

macro_rules! examples {
    ($($name:ident: $shown:expr;)*) => {
        const EXAMPLES: &[&str] = &[$(stringify!($name)),*];
        $(#[test]
        fn $name() {
            let Example(shown, attempt) = $shown.into();
            match attempt {
                Some(attempt) => attempt.assert_helps_work(),
                None => shown.lines().filter_map(|line| line.split_once("Help: ")).for_each(|(_, help)| assert_spells_only(help, &[], "")),
            }
            assert_eq!(codes_shown(&shown), [code_of(stringify!($name))], "{shown}");
            insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(shown) });
        })*
    };
}

examples! {
    // Files and modules.
    missing_file: report("use \"club/morale.wgr\" as morale");
    unknown_module: report("use impetsu");
    unknown_module_for_own_file: run_with_files(&[("a.wgr", "use morale"), ("morale.wgr", "")], &["check", "a.wgr"]);
    unreadable_file: run_with_files(&[("a.wgr", "use \"club\""), ("club/b.wgr", "")], &["check", "a.wgr"]);
    not_text: TestDir::with(&[("a.wgr", "PK\u{3}\u{4}\0\0")]).run(&["check", "a.wgr"]).transcript();
    not_a_spreadsheet: run_with_files(&[("a.wgr", "enum Gun from \"guns.cat\""), ("guns.cat", "<guns><gun/></guns>")], &["check", "a.wgr"]);
    missing_sheet: run_with_files(&[("a.wgr", "enum Gun from \"guns.csv\" sheet \"Guns\""), ("guns.csv", "Gun,Range\nSaker,8")], &["check", "a.wgr"]);
    module_cycle: run_with_files(&[("a.wgr", "use \"b.wgr\""), ("b.wgr", "use \"a.wgr\"")], &["check", "a.wgr"]);
    guessed_encoding: { let folder = TestDir::with(&[]); folder.write("a.wgr", b"enum Ground { for\xeat }"); folder.run(&["check", "a.wgr"]).transcript() };
    total_row: run_with_files(&[("a.wgr", "enum Troop from \"a.csv\""), ("a.csv", "troop,cost\nbows,4\npikes,5\nTotal,9")], &["check", "a.wgr"]);
    bare_tag: run_with_files(&[("a.wgr", "enum Gun from \"a.csv\" { traits: Tags }\nsaker.traits.blast"), ("a.csv", "Gun,Traits\nSaker,Blast\nMortar,Blast 3")], &["check", "a.wgr"]);
    near_tag: run_with_files(&[("a.wgr", "enum Gun from \"a.csv\" { traits: Tags }\nsaker.traits.armour_piercing"), ("a.csv", "Gun,Traits\nSaker,Armor Piercing\nMortar,Armour Piercing")], &["check", "a.wgr"]);
    whole_cell: run_with_files(&[("a.wgr", "enum Gun from \"a.csv\"\nsaker.traits == \"Slow\""), ("a.csv", "Gun,Traits\nSaker,\"Slow, Heavy\"\nMortar,Slow")], &["check", "a.wgr"]);
    missing_cell_for_a_score: run_with_files(&[("a.wgr", "enum Troop from \"a.csv\"\nlevy.save"), ("a.csv", "Troop,Save\nLevy,-\nGuard,4+")], &["check", "a.wgr"]);
    missing_cell: run_with_files(&[("a.wgr", "enum Gun from \"a.csv\"\nsaker.range"), ("a.csv", "Gun,Range\nSaker,N/A\nMortar,12")], &["check", "a.wgr"]);
    not_an_enum: run_with_files(&[("a.wgr", "extends \"b.wgr\"\namend march from \"a.csv\" by die"), ("b.wgr", "table march(die: 1..2) {\n| die | move |\n| _ | 4 |\n}"), ("a.csv", "Die,Move\n1,5")], &["check", "a.wgr"]);
    unclear_dash: report("table losses(odds: Int) {\n  | odds | lost |\n  | 3-1  | 0    |\n  | _    | 1    |\n}");
    unclear_dash_for_fractions: report("table losses(odds: Number) {\n  | odds | lost |\n  | 1–2  | 2    |\n  | _    | 1    |\n}");
    unclear_dash_for_columns: report("table losses(odds: Number) {\n  | odds | lost |\n  | 1-2  | 2    |\n  | 3-4  | 1    |\n}");
    unclear_slash_for_a_table: run_with_files(&[("a.wgr", "table crt(die: 1..2) from \"a.csv\""), ("a.csv", "Die,Losses\n1,2/1\n2,2/2")], &["check", "a.wgr"]);
    unclear_dice_for_a_table: run_with_files(&[("a.wgr", "table crt(die: 1..2) from \"a.csv\""), ("a.csv", "Die,Result\n1,D1\n2,D2")], &["check", "a.wgr"]);
    mixed_units_for_a_table: run_with_files(&[("a.wgr", "table march(die: 1..2) from \"a.csv\""), ("a.csv", "Die,Move\n1,4 cm\n2,60 mm")], &["check", "a.wgr"]);
    empty_cell_for_a_table: run_with_files(&[("a.wgr", "table march(die: 1..2) from \"a.csv\"\nmarch(2)"), ("a.csv", "Die,Move\n1,4\n2,")], &["odds", "a.wgr"]);
    unclear_dash_for_a_result: report("enum Gun {\n  | gun   | range |\n  | light | 1-3   |\n}");
    unclear_comma: report("table bonus(points: 0..) {\n  | points | cards |\n  | 1,000+ | 2     |\n  | _      | 1     |\n}");
    unclear_comma_for_a_decimal: run_with_files(&[("a.wgr", "table lost(odds: Number) from \"a.csv\""), ("a.csv", "odds;lost\n>= 1,5;0\n_;1")], &["check", "a.wgr"]);
    backwards_range: report("d6 - d6 in -2..-4");
    unclear_count_for_of: report("attacks = 2\nattacks + 1 of d3");
    bare_pattern_for_or: report("3d6.count(5 or 6)");
    wrong_type_for_or: report("d6 == 5 or 6");
    unknown_name_for_a_band_in_words: report("match 2d6 { 4 or less => 1; _ => 0 }");
    unknown_name_for_break: report("for _ in 1..3 { if d6 == 6 then break }\n1");
    unknown_method_for_added_dice: report("(d6 + d8).highest()");
    count_exploded_for_a_result: report("rule wild() -> Pool = 3d6!\nwild().count(6)");
    bare_percentage: report("d% <= 35%");
    mixed_types_for_a_hidden_word: report("enum Side { attacker, neither }\nrule melee(attacker: Int) {\n  if attacker > d6 then return (winner: attacker)\n  (winner: neither)\n}\nmelee(3).winner == neither");
    rolls_dice_for_a_column: rows("const most = axe.damage\nenum Arm", &["arm | damage", "club | d6", "axe | d8"]);
    bad_cell_for_no_save: rows("enum Troop", &["troop | save", "levy | -", "knight | 4+"]);
    bad_header_for_a_grid: rows("enum Range { short, long }\ntable hit(guns: 1..2, range: Range)", &["guns | short | long", "_ | 4+ | 5+"]);
    bad_header_for_none_at_all: rows("const good = holds\nladder Morale(score: Int)", &["7+ | holds", "..6 | routs"]);
    unknown_name_for_a_column_of_words: rows("enum Order { none }\nenum Shot { none }\nenum Troop", &["troop | missile", "levy | sling", "elite | atlatl"]);
    no_value_for_a_changed_copy: report("record Band { figures = 6 }\nrule hurt(band: Band) { band.figures -= 1 }");
    cannot_set_for_a_roll: report("3d6 = 10");
    unknown_name_for_a_scripts_own_name: run_with_files(&[], &["odds", "x = d6; x + d6", "--given", "x > 3"]);
    bad_setting_for_a_cell: volley_with_setting("firer.troop.grade=2");
    unbound_setting_for_a_field: volley_with_setting("troop=militia");
    wrong_type_for_a_field: volley_with_setting("firer=militia");
    stale_name: run_in_repl("record Unit { dp = 1 }\nu = Unit()\nrecord Unit { dp = 1, lost = no }\nu");
    second_extends: run_with_files(&[("a.wgr", "extends impetus"), ("b.wgr", "extends impetus\nextends \"a.wgr\"")], &["check", "b.wgr"]);
    limit: report("1000000d6");

    // Tests.
    bad_figure: report("test \"a third\" { expect chance(d3 == 1) ~ 1:3 }");
    misplaced_test_line: report("test \"each\" { expect chance(if d2 == 1 then expect yes else no) > 0 }");

    // Names.
    unknown_name: report("press = 1\n2d6 + presss");
    unknown_name_for_a_word: report("enum Cover { open, hedge }\nrule safe(cover: Cover) = cover == hegde");
    unknown_name_for_outcomes: report("rule attack() = if d6 > 3 then hit else miss");
    unknown_rule: report("rule volley() = 3d6.count(5+)\nvoley()");
    unknown_type: report("rule volley(dice: int) = dice d6");
    unknown_field: report("record Unit { figures: Int = 12 }\nUnit().figurs");
    unknown_parameter: report("rule attack(press = 0) = 2d6 + press\nattack(pres: 1)");
    unknown_method: report("3d6.max()");
    duplicate_name: report("enum Cover { open, hedge, open }");
    ambiguous_word: report("enum Cover { open, hedge }\nenum Order { open, close }\nconst usual = open");
    name_hides_word: report("enum Shot { hit, miss }\nhit = d6\nif hit > 3 then hit else 0");
    circular_definition: report("const reach = range + 1\nconst range = reach * 2");
    cannot_set: report("const reach = 6\nrule extend() {\n  reach += 1\n  reach\n}");

    // Control flow.
    unset_name: report("if d6 > 3 then bonus = 1\nd6 + bonus");
    unset_name_for_a_total: report("for _ in 1..3 { hits += d6 }\nhits");
    unused_name: report("bonus = 2\n2d6");
    unused_name_for_a_loop: report("[d6 for turn in 1..3]");
    unused_assignment: report("hits = d6\nhits = 2d6\nhits");
    unused_assignment_for_a_parameter: report("record Unit { dp: Int = 0 }\nrule shake(unit: Unit) {\n  unit.dp += 1\n  d6\n}");
    unused_value: report("score = d6\nscore + 1\nscore >= 4");
    unused_value_for_a_comparison: report("score = d6\nif score > 4 then score == 4\nscore");
    missing_else: report("rule bonus(flank: Bool) = if flank then 2");
    no_value: report("rule score() {\n  total = 2d6\n}");
    misplaced_return: report("const reach = if yes then return 6 else 3");

    // Types and calls.
    wrong_type: report("rule attack(flank: Bool) = d6 + flank");
    mixed_types: report("if d6 > 3 then 1 else no");
    needs_rounding: report("rule volley(figures: Int) = (figures / 4) d6");
    needs_type: report("rule march(route = []) = route.len()");
    no_order: report("rule better(flank: Bool, rear: Bool) = flank > rear");
    wrong_arguments: report("rule attack(press: Int) = 2d6 + press\nattack(1, 2)");
    missing_argument: report("rule attack(press: Int) = 2d6 + press\nattack()");
    rolls_dice_for_a_setting: run_with_files(&[("a.wgr", "rule best(p: Pool) = p.highest()")], &["odds", "a.wgr", "best", "p=3d6"]);
    rolls_dice_for_a_brace: report("say \"It is {d6}.\"\n1");
    plural_without_number: report("say \"Some {hit|hits}.\"\n1");
    no_value_for_say: report("rule f() {\n  say \"Done.\"\n}");
    rolls_dice: report("rule scatter() = d6\nconst drift = scatter()");
    crossed_bounds: report("rule volley(dice: 6..1) = dice d6");

    // Dice and patterns.
    unclear_count: report("rule melee(vbu: Int) = vbu + 2 d6");
    sum_or_count: report("8d6 >= 5");
    count_exploded: report("8d6.explode(6).count(5+)");
    misplaced_rethrow: report("4d6.highest(3).explode(6)");
    unknown_die: report("roll = 3d6!\nroll.reroll(1)");
    counted_totals: report("[2d6, 3d8].count(5+)");
    weighted_faces: report("d{5 of 0, 3 of 1}");
    endless_die: report("d6.explode(1+)");
    pool_not_list: report("max(3d6)");
    bare_pattern: report("rule hits(need: Int) = 8d6.count(need)");
    misplaced_pattern: report("max(d6, >= 3)");

    // Matches.
    match_hole: report("match 2d6 { 2..6 => low; 8..11 => high }");
    match_hole_for_a_pair: report("match (d6, d6) { (5+, _) => hit; (..4, ..5) => miss }");
    match_hole_for_a_guard: report("rule save(cover: Bool) = match d6 { 4+ if cover => yes; ..3 => no }");
    unreachable_arm: report("match d6 { 4+ => hit; 6 => crit; _ => miss }");
    unreachable_arm_for_a_face: report("match d6 { 7 => crit; _ => miss }");
    arm_width: report("match (d6, d6) { 6 => hit; _ => miss }");

    // Modifier lists.
    bad_modifier: report("modifiers edge(flank: Bool) {\n  +2 \"flank\" per flank\n}");
    duplicate_label: report("modifiers edge() {\n  +2 \"flank\"\n  +1 \"flank\"\n}");

    // Ladders.
    ladder_gap: rows("ladder Morale(score: 2..12)", &["score | state ", "2..6  | shaken", "8..12 | steady"]);
    ladder_gap_for_an_open_end: rows("ladder Morale(score: Int)", &["score | state ", "2..6  | shaken", "7+    | steady"]);
    ladder_overlap: rows("ladder Morale(score: Int)", &["score | state ", "..7   | shaken", "7+    | steady"]);
    rung_outside: rows("ladder Morale(score: 1..6)", &["score | state ", "1..6  | shaken", "7+    | steady"]);
    rung_outside_for_a_backwards_range: rows("ladder Morale(score: -3..6)", &["score  | state ", "-1..-3 | shaken", "0+     | steady"]);
    ladder_key: rows("ladder Odds(ratio: Number)", &["ratio | odds", "_     | even"]);
    attribute_clash: rows("ladder Morale(score: 1..2)", &["score | state  | dp", "1     | shaken | 2 ", "2     | shaken | 1 "]);

    // Tables.
    table_hole: rows("enum Troop { blades, camelry, knights }\ntable factor(troop: Troop)", &["troop  | factor", "blades | 5     "]);
    table_hole_for_two_keys: rows("table need(range: Int, moved: Bool)", &["range | moved | need", "..6   | _     | 4+  ", "7+    | no    | 5+  "]);
    table_hole_for_a_column: rows("table need(moved: Bool, range: 1..9)", &["moved \\ range | 1..3 | 4..6", "_             | 4+   | 5+  "]);
    table_hole_for_fractions: rows("table shift(odds: Number)", &["odds   | shift", ">= 3:1 | 2    ", "<= 3:2 | 0    "]);
    unreachable_row: rows("table shift(odds: Number)", &["odds   | shift", ">= 2:1 | 1    ", ">= 3:1 | 2    ", "_      | 0    "]);
    row_width: rows("table need(range: 1..2)", &["range | need", "1     | 4+  ", "2    "]);
    no_rows: rows("table need(range: Int)", &["range | need"]);
    bad_header: rows("table need(range: Int)", &["rnage | need", "_     | 4+  "]);
    bad_cell: rows("table need(range: Int)", &["range | need", "_     | 4, 5"]);

    // Questions.
    no_question: run_with_files(&[("a.wgr", "rule volley() = 3d6")], &["odds", "a.wgr"]);
    misplaced_declaration: run_with_files(&[], &["odds", "enum Shot { hit, miss }; hit"]);
    unbound_setting: run_with_files(&[("a.wgr", "rule attack(press = 0) = 2d6 + press")], &["odds", "a.wgr", "attack", "pres=1"]);
    bad_setting: run_with_files(&[], &["sweep", "2d6 + press", "press=1.."]);
    field_hides_input: run_with_files(&[("a.wgr", "rule volley(men: 0..9 = 6) = (men: men - d2)")], &["odds", "a.wgr", "volley", "--of", "men - result.men"]);
    fixed_figure: run_with_files(&[], &["odds", "impetus", "melee", "--of", "attacker.losses > 0"]);
    empty_sweep: run_with_files(&[], &["sweep", "2d6 + press", "press=3..1"]);

    // House rules.
    no_shared_base: run_with_files(&[("a.wgr", "extends impetus"), ("b.wgr", "extends \"a.wgr\", gladiators")], &["check", "b.wgr"]);
    house_rules_clash: combine("amend dash { change \"led\" to +2 }", "amend dash { drop \"led\" }");
    house_rules_clash_for_a_definition: combine("amend dash { drop \"led\" }", "override rule dash() = 2");
    house_rules_clash_for_a_table: combine("amend pace {\n  | roll | move |\n  | 1..4 | 2 |\n}", "amend pace {\n  | roll | move |\n  | 3+ | 3 |\n}");
    no_base: report("amend Unit { uphill = no }");
    module_cycle_for_extends: run_with_files(&[("a.wgr", "extends \"b.wgr\""), ("b.wgr", "extends \"a.wgr\"\namend Unit { dp = 1 }")], &["check", "a.wgr"]);
    not_in_base: check_house_rule("override rule voley(firer: Unit, cover: Cover = open) = 0");
    not_in_base_for_a_label: check_house_rule("amend strength {\n  change \"defending the fort\" to +2\n}");
    not_in_base_for_a_strange_label: check_house_rule("amend strength {\n  drop \"uphill\"\n}");
    not_in_base_for_a_field: check_house_rule("amend Unit { figurs = 3 }");
    not_in_base_for_a_word: check_house_rule("amend Troop {\n  | troop  | grade |\n  | milita | 2     |\n}");
    not_in_base_for_a_column: check_house_rule("amend Troop {\n  | troop   | cost |\n  | militia | 2    |\n}");
    not_in_base_for_a_key: check_house_rule("amend needed {\n  | troop \\ covr | open |\n  | militia      | 2+   |\n}");
    near_word: check_house_rule("amend Troop {\n  | troop  | grade | mounted |\n  | milita | 2     | no      |\n}");
    declared_again: check_house_rule("const bonus = 2");
    wrong_override: check_house_rule("override record Unit { dp = 0 }");
    wrong_amendment: check_house_rule("amend volley { dice = 3 }");
    needs_default: check_house_rule("amend Unit { uphill: Bool }");
    missing_column: check_house_rule("amend Troop { hussars }");
    missing_column_for_a_grid: check_house_rule("amend needed {\n  | troop   | open |\n  | militia | 2+   |\n}");
    missing_column_for_a_result: check_house_rule("amend losses {\n  | result  | figures |\n  | victory | 1       |\n}");
    changed_signature: check_house_rule("override rule volley(firer: Unit, range: Int) = 0");
    changed_signature_for_a_result: check_house_rule("override rule volley(firer: Unit, cover: Cover = open) = yes");
    changed_signature_for_a_constant: check_house_rule("override const bonus = fort");
    changed_signature_for_a_field: check_house_rule("amend Unit { dp: Bool = no }");
    duplicate_name_for_two_changes: check_house_rule("amend strength {\n  drop \"disorder point\"\n}\noverride rule strength(us: Unit, cover: Cover) = 1");
    circular_definition_for_an_override: check_house_rule("override rule halved(figures: Int) = halved(figures) + 1");
    needs_default_for_a_field_in_use: check_house_rule("amend Unit { uphill: Bool }\nrule high(us: Unit) = us.uphill");
    unknown_name_for_base: check_house_rule("const fresh = 1\nconst twice = 2 * base.fresh");
    table_hole_for_a_new_word: check_house_rule("amend Unit { dp = 1 }\namend Cover { wood }\noverride const bonus = 1");
    ladder_gap_for_a_moved_rung: check_house_rule("amend Result {\n  | margin | result  |\n  | 9+     | victory |\n}");

    // Decisions.
    empty_label: report("you choose \"\" usually yes");
    not_a_player: report("side = 1\nside chooses \"charge\" usually yes");
    unknown_name_for_a_player: report("red chooses \"charge\" usually yes");
    mixed_players: report("enum Side { red, blue }\nrule dare() = you choose \"dare\"\nred wants result\ndare()");
    no_options: report("you choose \"card\" from []");
    wrong_type_for_a_habit: report("you choose \"press\" from 0..2 usually yes");
    rolls_dice_for_options: report("you choose \"press\" from 0..d3 usually 0");
    rolls_dice_for_a_goal: report("rule luck() = d6\nyou want result > luck()\nd6");
    misplaced_decision: report("const press = you choose \"press\" from 0..2 usually 1");
    misplaced_decision_for_a_default: report("rule pick() = you choose \"press\" from 0..2\nrule attack(press = pick()) = d6 + press");
    misplaced_decision_for_a_habit: report("you choose \"charge\" usually you choose \"dare\"");
    two_goals: report("you want result\nyou want not result\nd6 > 3");
    misplaced_goal: report("rule attack() {\n  roll = d6\n  you want result\n  roll > 3\n}");
    wrong_type_for_a_goal: report("you want result\nd6");
    rolls_dice_for_a_choice_of_dice: report("you want result >= 7\nyou choose \"weapon\" from [2d6, d12]");
    wrong_type_for_most: report("you want most result\nd6 > 3");
    wrong_type_for_least: report("you want least result > 3 or result == 1\nd6");
    unknown_name_for_a_goal: report("you want most hits\nhits = d6\nhits > 3");
    fixed_goal: report("rule duel(hp: 0..6 = 3) {\n  you want hp > 0\n  if you choose \"fight\" then hp = max(0, hp - d6)\n  hp > 0\n}");
    fixed_goal_for_a_mean: report("rule raid(men = 3) {\n  you want most men\n  (fled: you choose \"flee\", loot: men + d6)\n}");
    fixed_goal_for_words: report("enum End { won, dead }\nyou want won == dead\n(end: you choose \"end\" from End, loot: d6)");
    wrong_type_for_a_wanted_word: report("enum Shot { miss, hit }\nyou want hit\nyou choose \"shot\" from Shot");
    wrong_type_for_a_wanted_word_of_a_field: report("enum End { won, dead }\nyou want won\n(end: you choose \"end\" from End, loot: d6)");
    wrong_type_for_a_wanted_word_of_no_result: report("enum End { won, dead }\nyou want won\nd6");
    wrong_type_for_options_as_a_label: report("action = you choose \"shoot\" or \"charge\" or \"fall back\"\nif action == \"shoot\" then 2 else d6");
    unknown_name_for_options: report("action = you choose \"action\" from [shoot, charge] usually shoot\nif action == shoot then 2 else d6");
    no_goal: play("press = you choose \"press\" from 0..2\nd6 + press > 4", &[]);
    bad_secretly: report("enum Side { red, blue }\nsecretly { a = red chooses \"left\"; b = d2 == 1 }\na == b");
    secret_from_oneself: report("secretly { a = you choose \"left\"; b = you choose \"right\" }\na == b");
    reads_secret: report("enum Side { red, blue }\nsecretly {\n  a = red chooses \"left\"\n  b = blue chooses \"guard\" usually a\n}\na == b");
    reads_secret_for_a_play: play("enum Side { red, blue }\nred wants result\nsecretly { a = red chooses \"left\"; b = blue chooses \"guard\" }\na != b", &["guard=a"]);
    game_calls_itself: report("rule siege() {\n  you want result\n  if you choose \"storm\" then d6 > 4 else siege()\n}");
    not_last_step: report("rule loot() -> Int = if you choose \"go on\" then d6 + loot() else 0");
    not_last_step_for_a_bound: report("rule a() -> 0..5 = if you choose \"go on\" then b() else 0\nrule b() -> Int = if d2 == 1 then a() else 1");
    bad_play: play(REROLL, &["re-roll"]);
    extra_value: play(REROLL, &["re-roll=yes, no"]);
    unknown_decision: play(REROLL, &["reroll=yes"]);
    unknown_name_for_a_play: play(REROLL, &["re-roll=second > 3"]);
    no_habit: play(REROLL, &["you=usual"]);
    not_an_option: replay("you choose \"press\" from 0..2 usually d6", "5");
    no_such_caller: play("rule dare() = you choose \"dare\"\nyou want result\nfirst = dare()\nfirst and dare()", &["dare=script.first"]);

    // While rolling.
    refused: replay("boats = d3\nif boats < 2 then fail \"only {boats} boat\"\nboats", "1");
    not_allowed: replay("table need(range: 1..6) {\n  | range | need |\n  | ..4   | 4+   |\n  | 5+    | -    |\n}\nneed(d6)", "5");
    out_of_bounds: replay("rule volley(dice: 1..4) = dice d6\nvolley(d6)", "5");
    divide_by_zero: replay("6 / (d6 - 1)", "1");
    overflow: replay("9223372036854775807 + d6", "1");
    crossed_bounds_for_a_clamp: replay("clamp(3, d6, 4)", "5");
    no_such_item: replay("[3, 5, 8][d6]", "4");
    empty_list: replay("[face for face in 2d6.sorted() if face > 4].max()", "1,2");
    negative_count: replay("(d6 - 3) d6", "1");
    no_sides: replay("d(d6 - 1)", "1");
    short_deck: replay("draw([1, 2, 3], d6)", "5");
}

fn report(source: &str) -> Example {
    Example(support::report(source), Some(Attempt::rules(source)))
}

const REROLL: &str = "you want most result\nfirst = d6\nsecond = if you choose \"re-roll\" then d6 else first\nsecond";

fn play(script: &str, plays: &[&str]) -> Example {
    let options = plays.iter().flat_map(|play| ["--play", play]);
    run_with_files(
        &[("a.wgr", script)],
        &Vec::from_iter(["odds", "a.wgr"].into_iter().chain(options)),
    )
}

/// The report on a definition whose body is a table.
fn rows(opening: &str, rows: &[&str]) -> Example {
    let rows: String = rows.iter().map(|row| format!("  | {row} |\n")).collect();
    report(&format!("{opening} {{\n{rows}}}"))
}

/// The files, and then the transcript of a command run beside them.
fn run_with_files(files: &[(&str, &str)], arguments: &[&str]) -> Example {
    let texts: String = files.iter().map(|(name, text)| format!("# {name}\n{text}\n\n")).collect();
    let attempt = (arguments[0] != "roll").then(|| Attempt::new(files, arguments));
    Example(texts + &TestDir::with(files).run(arguments).transcript(), attempt)
}

/// A house rule on the game of `house_rules`, and then its diagnostics.
fn check_house_rule(changes: &str) -> Example {
    let club = format!("extends \"game.wgr\"\n{changes}");
    let folder = TestDir::with(&[("game.wgr", GAME), ("club.wgr", &club)]);
    Example(
        format!("{club}\n\n{}", folder.run(&["check", "club.wgr"]).transcript()),
        Some(Attempt::house_rule(changes)),
    )
}

/// Two house rules for a small game, and the diagnostics of a file that extends both.
fn combine(first: &str, second: &str) -> Example {
    let game = "modifiers dash() {\n  +1 \"led\"\n  +1 \"fresh\"\n}\ntable pace(roll: 1..6) {\n  | roll | move |\n  | _ | 1 |\n}";
    let [a, b] = [first, second].map(|changes| format!("extends \"game.wgr\"\n{changes}"));
    let both = "extends \"a.wgr\", \"b.wgr\"";
    let files = [("game.wgr", game), ("a.wgr", &a), ("b.wgr", &b), ("both.wgr", both)];
    run_with_files(&files, &["check", "both.wgr"])
}

/// A setting for a rule of the game of `house_rules`.
fn volley_with_setting(setting: &str) -> Example {
    let (files, arguments) = ([("game.wgr", GAME)], ["odds", "game.wgr", "volley", setting]);
    Example(
        TestDir::with(&files).run(&arguments).transcript(),
        Some(Attempt::new(&files, &arguments)),
    )
}

fn run_in_repl(entries: &str) -> String {
    let folder = TestDir::with(&[("typed", entries)]);
    let typed = fs::File::open(folder.path().join("typed")).unwrap();
    format!("{entries}\n\n{}", RunOutput::capture(folder.command(&["repl"]).stdin(typed)).stderr)
}

fn replay(script: &str, dice: &str) -> Example {
    run_with_files(&[("a.wgr", script)], &["roll", "a.wgr", "--dice", dice])
}

fn code_of(example: &str) -> String {
    example.split("_for_").next().unwrap().replace('_', "-")
}

fn codes_shown(shown: &str) -> Vec<&str> {
    let titles =
        shown.lines().filter(|line| line.starts_with("Error") || line.starts_with("Warning"));
    titles.filter_map(|title| title.rsplit_once('[')?.1.strip_suffix(']')).collect()
}

#[test]
fn every_code_has_an_example() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut raised = BTreeSet::new();
    for folder in ["source", "program", "check", "syntax/spreadsheet/misreadings.rs"] {
        collect_codes(&source.join(folder), &mut raised);
    }
    // A refusal is no mistake in the rules, except for passing a limit.
    let refusals = include_str!("../../src/source/refusal.rs");
    raised.retain(|code| !refusals.contains(&format!("=> \"{code}\"")));
    raised.insert("limit".into());
    let shown: BTreeSet<_> = EXAMPLES.iter().map(|example| code_of(example)).collect();
    assert_eq!(raised.symmetric_difference(&shown).collect::<Vec<_>>(), [""; 0]);
}

/// Finds string literals that look like `ladder-gap`, or are a diagnostic's first argument.
fn collect_codes(path: &Path, codes: &mut BTreeSet<String>) {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.for_each(|entry| collect_codes(&entry.unwrap().path(), codes));
    }
    let text = fs::read_to_string(path).unwrap();
    let pieces: Vec<_> = text.split('"').collect();
    for [before, quoted] in pieces.array_windows() {
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|letter| letter.is_ascii_lowercase());
        let opens =
            ["error(", "warning(", "Fail("].iter().any(|call| before.trim_end().ends_with(call));
        if quoted.split('-').all(is_word) && (opens || quoted.contains('-')) {
            codes.insert(quoted.to_string());
        }
    }
}
