use std::fmt::Write;

use crawler_marketplace::inert_description;
use proptest::prelude::*;

fn inert(html: &str) -> String {
    inert_description(html).unwrap().unwrap_or_default()
}

#[test]
fn nothing_that_can_run_or_ask_for_input_is_left() {
    for active in [
        "<script>go()</script>",
        "<SCRIPT SRC=//evil.example/go.js></SCRIPT>",
        "<p onclick='go()'></p>",
        "<img src=x onerror=go()>",
        "<a href=' JaVa\tScript:go()'></a>",
        "<a href='data:text/html,go()'></a>",
        "<a href=' \tdata:image/png;go'></a>",
        "<img src='data:image/svg+xml;base64,go'>",
        "<img data-src='javascript:go()'>",
        "<iframe src='https://evil.example/go'>go</iframe>",
        "<form action='https://evil.example/go'><input name=go></form>",
        "<object data='go.swf'></object><embed src='go.swf'>",
        "<svg><script>go()</script><animate onbegin=go() /></svg>",
        "<style>body { background: url(go) }</style><link rel=stylesheet href=go.css>",
        "<meta http-equiv=refresh content='0;url=go'><base href='https://go.example/'>",
        "<div style='position: fixed; background: url(go)'></div>",
        "<noscript><p title='</noscript><img src=x onerror=go()>'>",
    ] {
        let shown = inert(&format!("울 100%{active}"));
        assert!(shown.starts_with("울 100%") && !shown.contains("go") && !shown.contains("fixed"), "{active}: {shown}");
    }
}

#[test]
fn text_tables_alignment_and_pictures_stay() {
    for html in [
        r#"<p align="center">울 100%</p>"#,
        r##"<center><font color="#333" size="2">정품</font></center>"##,
        r#"<div style="text-align:center"><b>사이즈</b><br></div>"#,
        r#"<table border="1"><tbody><tr><td colspan="2">95</td></tr></tbody></table>"#,
        r#"<img src="https://images.example/1.jpg" width="800" alt="앞">"#,
        r#"<img src="data:image/png;base64,AAAA">"#,
    ] {
        assert_eq!(inert(html), html);
    }
}

#[test]
fn a_lazy_picture_gets_its_address() {
    for attribute in ["data-src", "data-original", "ec-data-src", "DATA-LAZY-SRC"] {
        let html =
            format!(r#"<img src="data:image/gif;base64,R0lG" {attribute}="//images.example/2.jpg?a=1&amp;b=2">"#);
        assert_eq!(inert(&html), r#"<img src="//images.example/2.jpg?a=1&amp;b=2">"#);
    }
    assert_eq!(inert(r#"<img src="/1.jpg" data-src="">"#), r#"<img src="/1.jpg">"#);
}

#[test]
fn a_description_that_is_only_a_script_is_none() {
    assert_eq!(inert_description("<script>go()</script>\n"), Ok(None));
}

#[test]
fn markup_that_is_nested_too_deep_is_refused_and_markup_that_is_only_long_is_not() {
    assert!(inert_description(&"<div>".repeat(1_000_000)).unwrap_err().to_string().contains("500 deep"));
    let rows = (0..2_000).fold(String::new(), |mut rows, row| {
        write!(rows, "<tr><td><span>{row}</span><td><p><font>줄</td>").unwrap();
        rows
    });
    assert!(inert(&format!("<table>{rows}</table>")).contains("1999"));
    assert!(inert(&"<p>줄<br>".repeat(5_000)).ends_with("줄<br></p>"));
}

proptest! {
    #[test]
    fn no_mix_of_fragments_leaves_a_script_or_a_handler(parts in prop::collection::vec(prop::sample::select(vec![
        "<script>", "</script>", "<img ", "data-src=", "onerror=", "javascript:", "'", "\"", ">", "<", "<!--", "-->",
        "<svg>", "<math>", "<table>", "<a href=", "<textarea>", "<p ", "x",
    ]), 0..30)) {
        let shown = inert(&parts.concat());
        for tag in shown.split('<').skip(1).filter_map(|rest| rest.split('>').next()) {
            prop_assert!(!tag.starts_with("script") && !tag.contains(" onerror=\"") && !tag.contains("=\"javascript:"), "{shown}");
        }
    }
}
