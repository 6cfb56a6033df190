//! The tests that use wgr from outside. They share one binary, since each binary costs a link.

#![cfg(feature = "cli")]
#![allow(clippy::disallowed_methods, reason = "tests stand outside the core, like a front end")]

mod ancient_games;
mod answers;
mod any_text;
mod api;
mod architecture;
mod best;
mod best_play;
mod cells;
mod commands;
mod coverage;
mod decisions;
mod diff;
mod engine;
mod enum_sheets;
mod examples;
mod file_kinds;
mod fixed_play;
mod fixes;
mod formatting;
mod help;
mod house_rules;
mod impact;
mod input;
mod language;
mod library;
mod limits;
mod listing;
mod lsp;
mod manual;
mod misleading;
mod mistakes;
mod modules;
mod plots;
mod printed_tables;
mod promises;
mod prompt;
mod rolled_games;
mod rolls;
mod rolls_explained;
mod rule_tests;
mod serve;
mod serve_answers;
mod serve_client;
mod sheet_wording;
mod sheets;
mod spelt_words;
mod starters;
mod support;
mod svg_reader;
mod syntax_mistakes;
mod tails;
mod watching;
mod writing;
