use std::net::SocketAddr;

use crawler_domain::Rule;
use crawler_marketplace::{GuardedResolver, parse_web_url};
use reqwest::dns::Resolve;

#[test]
fn only_http_and_https_are_addresses() {
    assert!(parse_web_url("https://shop.example/hook").is_ok() && parse_web_url("http://127.0.0.1:9/").is_ok());
    for text in ["", "shop.example", "ftp://shop.example", "file:///tmp/hook", "mailto:a@shop.example"] {
        assert_eq!(parse_web_url(text), Err(Rule::WebUrl), "{text}");
    }
}

#[test]
fn a_link_local_address_is_refused_however_it_is_written() {
    for host in ["169.254.1.2", "2851995906", "0xa9.0xfe.1.2", "[fe80::1]", "[::ffff:169.254.1.2]", "a@169.254.1.2:81"]
    {
        assert_eq!(parse_web_url(&format!("http://{host}/")), Err(Rule::NotLinkLocal), "{host}");
    }
}

/// Nothing is connected to: the resolver is asked directly, and its stub reads the addresses out of the name.
#[tokio::test]
async fn a_host_name_that_leads_to_a_link_local_address_is_refused() {
    let resolver = GuardedResolver::new(|name| {
        let addresses = name.split('_').map(|address| address.replace('x', ":").parse().unwrap());
        Ok(addresses.map(|address| SocketAddr::new(address, 0)).collect())
    });
    let resolve = async |name: &str| resolver.resolve(name.parse().unwrap()).await.map(Iterator::count);
    for name in ["169.254.0.7", "127.0.0.1_169.254.0.7", "fe80xx1", "xxffffx169.254.0.7", "fd00xec2xx254"] {
        assert!(resolve(name).await.unwrap_err().to_string().contains("link-local"), "{name}");
    }
    assert_eq!(resolve("127.0.0.1_xx1").await.unwrap(), 2);
}
