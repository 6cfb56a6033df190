//! The page's static files, which the build script embeds.

use std::borrow::Cow;

/// A file's media type and text.
pub fn find(name: &str) -> Option<(&'static str, Cow<'static, str>)> {
    let media_type = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        "js" => "text/javascript; charset=utf-8",
        _ => return None,
    };
    Some((media_type, read(name)?))
}

#[cfg(not(live_files))]
fn read(name: &str) -> Option<Cow<'static, str>> {
    const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/page.rs"));
    FILES.iter().find(|(known, _)| *known == name).map(|(_, text)| (*text).into())
}

#[cfg(live_files)]
#[expect(clippy::disallowed_methods, reason = "only a maintainer's debug build reads the disk")]
fn read(name: &str) -> Option<Cow<'static, str>> {
    let page = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src/workbench/page"));
    let mut files = walkdir::WalkDir::new(page).into_iter().flatten();
    let file = files.find(|file| file.path().strip_prefix(page).is_ok_and(|x| x == name))?;
    std::fs::read_to_string(file.path()).ok().map(Cow::Owned)
}
