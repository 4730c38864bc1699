use crawler_marketplace::parse_web_url;

#[test]
fn only_http_and_https_are_addresses() {
    assert!(parse_web_url("https://shop.example/hook").is_ok() && parse_web_url("http://127.0.0.1:9/").is_ok());
    for text in ["", "shop.example", "ftp://shop.example", "file:///tmp/hook", "mailto:a@shop.example"] {
        assert_eq!(parse_web_url(text), Err("must be an http:// or https:// URL"), "{text}");
    }
}

#[test]
fn a_link_local_address_is_refused_however_it_is_written() {
    for host in ["169.254.1.2", "2851995906", "0xa9.0xfe.1.2", "[fe80::1]", "[::ffff:169.254.1.2]", "a@169.254.1.2:81"]
    {
        assert_eq!(parse_web_url(&format!("http://{host}/")), Err("must not name a link-local address"), "{host}");
    }
}
