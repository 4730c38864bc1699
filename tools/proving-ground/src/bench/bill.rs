//! A month on AWS for 20,000 products, from measured units and us-east-1 list prices of 2026.

use serde_json::{Value, json};

use crate::{Units, World, services::Traffic};

const DAYS_A_MONTH: f64 = 30.4;
const PRODUCTS: f64 = 20_000.0;
const FUNCTION_GB: f64 = 0.125;
const TICKS_A_DAY: f64 = 1440.0;
/// Five pollers ask an empty queue three times a minute.
const IDLE_RECEIVES_A_DAY: f64 = 15.0 * 1440.0;
/// A send, a receive and a delete, were none of them batched.
const SQS_CALLS_A_MESSAGE: f64 = 3.0;
/// An allowance for headers and a TLS handshake on every request.
const OVERHEAD_BYTES: f64 = 8_000.0;
/// What is assumed, and not measured: the bytes that leave with a request, the log of an invocation and of
/// a tick's metrics, and the use of the API and the console.
const BYTES_OUT_A_REQUEST: f64 = 2_000.0;
const LOG_BYTES_AN_INVOCATION: f64 = 600.0;
const LOG_BYTES_A_TICK: f64 = 1_000.0;

const API_CALLS: f64 = 100_000.0;
const READ_UNITS_AN_API_CALL: f64 = 20.0;
const BYTES_OUT_AN_API_CALL: f64 = 10_000.0;
const SECONDS_AN_API_CALL: f64 = 0.3;
/// ElastiCache bills a script by its CPU time, which is known only on AWS. These are a likely least and most.
const ECPUS_A_LIMITER_CALL: [f64; 2] = [110.0, 620.0];
const PRICE_OF_A_MILLION_ECPUS: f64 = 0.0023;
const API_FUNCTION_GB: f64 = 0.5;
/// The simulated clock stands still while the CPU works, and 128 MB get about 7% of one.
const CPU_SECONDS_A_REQUEST: f64 = 0.002 / 0.07;
const CPU_SECONDS_A_TICK: f64 = 0.05 / 0.07;

#[derive(Clone, Copy)]
pub(super) struct Usage {
    units: Units,
    traffic: Traffic,
}

impl Usage {
    pub(super) async fn during(world: &World, work: impl Future<Output = ()>) -> Self {
        world.take_units();
        *world.cloud.traffic.lock() = Traffic::default();
        work.await;
        Self { units: world.take_units(), traffic: *world.cloud.traffic.lock() }
    }
}

/// What an idle day costs is paid once. The rest of `busy`, which lasted `days`, grows with the catalogue.
pub(super) fn monthly_bill(idle_day: Usage, busy: Usage, days: f64, products: u32, table_bytes: f64) -> Value {
    let month = |amount: fn(&Usage) -> f64| {
        let fixed = amount(&idle_day);
        (fixed + (amount(&busy) / days - fixed) * PRODUCTS / f64::from(products)) * DAYS_A_MONTH
    };
    let messages = month(|usage| usage.traffic.messages as f64);
    let requests = month(|usage| usage.traffic.requests as f64);
    let ticks = TICKS_A_DAY * DAYS_A_MONTH;
    let invocations = messages + ticks + API_CALLS;
    let seconds = month(|usage| usage.traffic.function_time.as_secs_f64())
        + requests * CPU_SECONDS_A_REQUEST
        + ticks * CPU_SECONDS_A_TICK;
    let gb_seconds = seconds * FUNCTION_GB + API_CALLS * SECONDS_AN_API_CALL * API_FUNCTION_GB;
    let [least_ecpus, most_ecpus] =
        ECPUS_A_LIMITER_CALL.map(|ecpus| month(|usage| usage.traffic.limiter_calls as f64) * ecpus / 1e6);
    let bytes_out = (requests + month(|usage| usage.traffic.deliveries as f64)) * BYTES_OUT_A_REQUEST
        + month(|usage| usage.traffic.delivered_bytes as f64)
        + API_CALLS * BYTES_OUT_AN_API_CALL;
    let table_gb = table_bytes * PRODUCTS / f64::from(products) / 1e9;
    let public = [
        ("ElastiCache Serverless, months at its minimum", 1.0, 6.13),
        ("ElastiCache, million ECPUs at the least", least_ecpus, PRICE_OF_A_MILLION_ECPUS),
        ("Metrics", 15.0, 0.30),
        ("Alarms", 10.0, 0.10),
        ("Dashboard", 1.0, 3.0),
        ("Secrets", 3.0, 0.40),
        ("DynamoDB writes, million units", month(|usage| usage.units.write) / 1e6, 0.625),
        (
            "DynamoDB reads, million units",
            (month(|usage| usage.units.read) + API_CALLS * READ_UNITS_AN_API_CALL) / 1e6,
            0.125,
        ),
        ("DynamoDB storage and point-in-time recovery, GB", table_gb, 0.25 + 0.20),
        ("Lambda time, GB-seconds", gb_seconds, 0.000_013_333_4),
        ("Lambda calls, millions", invocations / 1e6, 0.20),
        ("HTTP API calls, millions", API_CALLS / 1e6, 1.0),
        ("SQS calls, millions", (messages * SQS_CALLS_A_MESSAGE + IDLE_RECEIVES_A_DAY * DAYS_A_MONTH) / 1e6, 0.40),
        ("S3 puts, millions", month(|usage| usage.traffic.archived as f64) / 1e6, 5.0),
        ("S3 storage, GB", month(|usage| usage.traffic.archived_bytes as f64) / 1e9, 0.023),
        ("Logs taken in and kept, GB", (invocations * LOG_BYTES_AN_INVOCATION + ticks * LOG_BYTES_A_TICK) / 1e9, 0.53),
        ("Data out, GB", bytes_out / 1e9, 0.09),
    ];
    let nat_bytes = month(|usage| usage.traffic.bytes_from_marketplace as f64) + requests * OVERHEAD_BYTES;
    let private = [("NAT gateway and its address, months", 1.0, 36.50), ("NAT traffic, GB", nat_bytes / 1e9, 0.045)];

    let cents = |amount: f64| (amount * 100.0).round() / 100.0;
    let total = |lines: &[Line]| lines.iter().map(|(_, amount, price)| amount * price).sum::<f64>();
    let shown = |&(item, amount, price): &Line| json!({"item": item, "amount": cents(amount), "dollars": cents(amount * price)});
    json!({
        "lines": public.iter().chain(&private).map(shown).collect::<Vec<_>>(),
        "region": "us-east-1",
        "cacheDollarsMoreAtMost": cents((most_ecpus - least_ecpus) * PRICE_OF_A_MILLION_ECPUS),
        "publicDollars": cents(total(&public)),
        "dollars": cents(total(&public) + total(&private)),
    })
}

/// What is billed, how much of it, and the price of one.
type Line = (&'static str, f64, f64);
