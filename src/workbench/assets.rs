//! The page's static files, embedded in the binary.

macro_rules! embedded {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("page/", $name))),)*] };
}

pub const INDEX_HTML: &str = include_str!("page/index.html");

const FILES: &[(&str, &str)] = embedded![
    "address.js",
    "catalogue.js",
    "controls.js",
    "dom.js",
    "form.css",
    "form.js",
    "frame.css",
    "game.js",
    "icon.svg",
    "main.js",
    "mistakes.js",
    "server.js",
    "settings.js",
    "steps.css",
    "steps.js",
    "values.js",
    "views.css",
    "views/best.js",
    "views/chart.js",
    "views/heat.js",
    "views/house.js",
    "views/odds.js",
    "views/roll.js",
    "views/sheet.js",
    "views/source.js",
];

/// A file's media type and text.
pub fn find(name: &str) -> Option<(&'static str, &'static str)> {
    let (_, text) = FILES.iter().find(|(known, _)| *known == name)?;
    let media_type = match name.rsplit('.').next()? {
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some((media_type, text))
}
