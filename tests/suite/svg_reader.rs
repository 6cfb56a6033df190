//! Parses a plot's SVG into shapes and texts with their coordinates.

use roxmltree::{Document, Node};

/// A plot that has been checked to be well-formed and safe to embed in a page.
pub struct Plot {
    pub svg: String,
    pub marks: Vec<Mark>,
    /// Each text, with its anchor's coordinates.
    texts: Vec<(String, f64, f64)>,
    /// The points of each line, and whether it is dashed.
    pub lines: Vec<(Vec<(f64, f64)>, bool)>,
}

/// A shape with a tooltip, and its bounding box.
#[derive(Debug)]
pub struct Mark {
    pub tooltip: String,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub fill: String,
}

impl Plot {
    pub fn parse(svg: String) -> Self {
        let document = Document::parse(&svg).unwrap();
        let root = document.root_element();
        assert!(root.has_tag_name(("http://www.w3.org/2000/svg", "svg")));
        assert_eq!(root.attribute("role"), Some("img"));
        let first: Vec<_> = root.children().filter(Node::is_element).take(3).collect();
        assert!(first.iter().map(|node| node.tag_name().name()).eq(["title", "desc", "rect"]));
        assert_eq!(first[2].attribute("height"), root.attribute("height"), "it is opaque");
        let (mut marks, mut texts, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        for node in root.descendants().skip(1).filter(Node::is_element) {
            let is_safe = |name: &str| !["id", "class", "style", "href"].contains(&name);
            assert!(node.attributes().all(|a| is_safe(a.name()) && !a.name().starts_with("on")));
            assert!(node.attributes().all(|a| !a.value().contains("NaN") && a.value() != "inf"));
            let (left, top) = translation(node);
            let number = |name| node.attribute(name).map_or(0.0, |x| x.parse::<f64>().unwrap());
            let points = node.attribute("points").into_iter().flat_map(|all| all.split(' '));
            let points =
                points.map(|point| parse_pair(point, ',')).map(|(x, y)| (left + x, top + y));
            let (x, y) = (left + number("x") + number("cx"), top + number("y") + number("cy"));
            match node.tag_name().name() {
                "text" => texts.push((node.text().unwrap().into(), x, y)),
                "polyline" => {
                    lines.push((points.collect(), node.has_attribute("stroke-dasharray")))
                }
                "rect" | "circle" | "polygon" => {
                    marks.extend(node.first_element_child().map(|tooltip| {
                        let (tooltip, fill) =
                            (tooltip.text().unwrap().into(), node.attribute("fill").unwrap());
                        let (width, height) = (number("width"), number("height"));
                        Mark { tooltip, x, y, width, height, fill: fill.into() }
                    }))
                }
                other => assert!(["g", "title", "desc"].contains(&other), "{other}"),
            }
        }
        Self { svg, marks, texts, lines }
    }

    #[track_caller]
    pub fn mark(&self, tooltip: &str) -> &Mark {
        let found = self.marks.iter().find(|mark| mark.tooltip.starts_with(tooltip));
        found.unwrap_or_else(|| panic!("no `{tooltip}` in {:#?}", self.marks))
    }

    #[track_caller]
    pub fn text(&self, wanted: &str) -> (f64, f64) {
        let found = self.texts.iter().find(|text| text.0 == wanted);
        found
            .map(|text| (text.1, text.2))
            .unwrap_or_else(|| panic!("no `{wanted}` in {}", self.svg))
    }

    /// The words may be wrapped over several lines.
    #[track_caller]
    pub fn assert_text(&self, words: &str) {
        let all: Vec<_> = self.texts.iter().map(|text| text.0.as_str()).collect();
        assert!(all.join(" ").contains(words), "no `{words}` in {all:#?}");
    }

    /// The one dashed, straight line: a mean or a target.
    pub fn guide(&self) -> (f64, f64) {
        self.lines.iter().find(|(points, is_dashed)| *is_dashed && points.len() == 2).unwrap().0[0]
    }
}

impl Mark {
    pub fn centre_x(&self) -> f64 {
        self.x + self.width / 2.0
    }

    pub fn lightness(&self) -> u32 {
        let part = |at| u32::from_str_radix(&self.fill[at..at + 2], 16).unwrap();
        3 * part(1) + 6 * part(3) + part(5)
    }
}

fn translation(node: Node) -> (f64, f64) {
    let transforms = node.ancestors().filter_map(|above| above.attribute("transform"));
    let transforms = transforms.map(|text| parse_pair(text.split(['(', ')']).nth(1).unwrap(), ' '));
    transforms.fold((0.0, 0.0), |sum, each| (sum.0 + each.0, sum.1 + each.1))
}

fn parse_pair(text: &str, separator: char) -> (f64, f64) {
    let (first, second) = text.split_once(separator).unwrap();
    (first.parse().unwrap(), second.parse().unwrap())
}
