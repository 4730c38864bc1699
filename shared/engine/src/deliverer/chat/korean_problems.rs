//! Problems in Korean, from their details. A `cause` is a diagnostic, and stays as it was written.

use chrono::TimeDelta;
use crawler_contract::{Problem, ProblemDetails, ProblemKind, Unwatched};
use crawler_domain::Time;

const KOREAN_TIME: TimeDelta = TimeDelta::hours(9);

pub(super) fn message(problem: &Problem) -> String {
    use ProblemDetails as Of;
    let id = problem.seller_id.as_deref().or(problem.destination.as_deref()).unwrap_or_default();
    let Some(details) = &problem.details else { return problem.message.clone() };
    match details {
        Of::StorageFailing { cause } => format!("크롤러의 저장소에 장애가 있습니다: {cause}"),
        Of::DamagedEvent { cause } => format!("이벤트를 읽을 수 없어 해당 상품을 다시 알립니다: {cause}"),
        Of::Overcommitted { planned, capacity } => {
            format!("판매자들의 일정에는 하루 {planned}건의 요청이 필요하지만 {capacity}건만 쓸 수 있습니다")
        }
        Of::LimiterUnreachable { cause } => format!("요청 제한 장치에 연결할 수 없어 요청을 보내지 못합니다: {cause}"),
        Of::SilentRelay { since } => format!("{}부터 릴레이가 실행되지 않았습니다", shown(since)),
        Of::MarketplaceDown { since, cause } => format!("{}부터 머스트잇이 응답하지 않습니다: {cause}", shown(since)),
        Of::LongRefusal { since, until, cause } | Of::LongOutage { since, until, cause } => {
            format!("{}부터 {}까지 요청을 멈춥니다: {cause}", shown(since), shown(until))
        }
        Of::NoAgents { suspended, blocked } => {
            format!("쓸 수 있는 에이전트가 없습니다: 일시 정지 {suspended}개, 차단 {blocked}개")
        }
        Of::DestinationGone { cause } => format!("수신처 {id}의 전송이 중지되었습니다: {cause}"),
        Of::DestinationPaused { since } | Of::DeliveriesPaused { since } => {
            format!("수신처 {id}의 전송이 일시 중지되어 {}부터 이벤트가 대기 중입니다", shown(since))
        }
        Of::DestinationDown { since, cause } => {
            format!("{}부터 수신처 {id}에 이벤트를 보내지 못했습니다: {cause}", shown(since))
        }
        Of::FailedEvents { count } => format!("수신처 {id}에 보낼 이벤트 {count}건이 최종 실패했습니다"),
        Of::LastDeliveryFailed { cause } => format!("수신처 {id}의 마지막 전송이 실패했습니다: {cause}"),
        Of::Restored { at } => format!("{}에 데이터가 복원된 뒤 판매자 {id}의 재동기화를 하지 않았습니다", shown(at)),
        Of::FailedRun { cause } => format!("판매자 {id}의 마지막 수집이 실패했습니다: {cause}"),
        Of::StaleValues { count, item_nos, .. } => {
            format!("판매자 {id}의 {}는 최근 응답을 읽을 수 없어 이전 값을 유지합니다", named(*count, item_nos))
        }
        Of::UnreadableRun { .. } => {
            format!("판매자 {id}의 마지막 수집 결과를 대부분 읽을 수 없어 이전 값을 유지합니다")
        }
        Of::FailingProducts { count, item_nos } => {
            format!("판매자 {id}의 {}를 계속 읽지 못하고 있습니다", named(*count, item_nos))
        }
        Of::OrderAtRisk { count, item_nos } => {
            let items: Vec<_> = item_nos.iter().map(ToString::to_string).collect();
            format!("결제된 주문 {count}건은 구매할 수 없거나 구매하면 손해입니다 (상품번호 {})", items.join(", "))
        }
        Of::SilentReader { reader, since } => {
            format!("피드 구독자 {reader}의 이벤트 읽기가 {}부터 멈췄습니다", shown(since))
        }
        Of::SellerAway => format!("머스트잇에서 판매자 {id}의 상태가 영업 중이 아닙니다"),
        Of::EmptySeller => format!("판매자 {id}의 상품이 한 번도 조회되지 않았습니다"),
        Of::HeldRemovals { count } => format!("판매자 {id}의 상품 {count}개가 한꺼번에 사라져 삭제를 보류했습니다"),
        Of::HeldPrices { count } => format!("판매자 {id}의 가격 {count}건이 급변하여 확인이 필요합니다"),
        Of::UnwatchedProducts { count, why } => {
            let why = match why {
                Unwatched::SellerInactive => "비활성 판매자라서",
                Unwatched::ScheduleInactive => "수집 일정이 꺼져 있어",
                Unwatched::NoSchedule => "수집 일정이 없어",
            };
            format!("판매자 {id}: {why} 판매중인 상품 {count}개가 갱신되지 않습니다")
        }
        Of::FailedSchedule { cause } => format!("판매자 {id}의 수집 일정 등록이 실패했습니다: {cause}"),
        Of::ListingOverdue => format!("판매자 {id}의 상품 목록을 두 주기 동안 끝까지 읽지 못했습니다"),
        Of::ListingsIncomplete { count } => format!("판매자 {id}의 최근 상품 목록 {count}회가 불완전했습니다"),
        Of::AllowanceTooSmall { smallest } => {
            format!("판매자 {id}의 일일 요청 수가 부족합니다. 최소 {smallest}건이 필요합니다")
        }
    }
}

pub(super) fn advice(kind: ProblemKind) -> &'static str {
    match kind {
        ProblemKind::LongPause | ProblemKind::MarketplaceDown => {
            "그동안 수집이 멈춥니다. 머스트잇이 응답하면 자동으로 재개됩니다. 429가 반복되면 요청 한도를 낮추세요."
        }
        ProblemKind::FailedRun => {
            "삭제된 상품은 없지만 가격이 오래되었을 수 있습니다. 원인을 해결한 뒤 다시 수집하세요."
        }
        ProblemKind::StaleSeller => {
            "가격이 오래되었거나 사라진 상품이 판매중일 수 있습니다. 일시 중지, 밀린 작업, 마지막 수집의 경고를 확인하세요."
        }
        ProblemKind::HeldRemovals => {
            "상품 페이지가 확인되는 동안만 판매됩니다. 머스트잇에서 확인하고, 정말 사라졌다면 삭제를 승인하세요."
        }
        ProblemKind::HeldPrices => {
            "내린 상품은 이전 가격으로 팔리고 나머지는 판매가 중지됩니다. 머스트잇에서 확인하고 맞는 가격만 승인하세요."
        }
        ProblemKind::UnwatchedProducts => {
            "머스트잇의 상황과 관계없이 계속 판매됩니다. 수집 일정을 켜거나 판매자와의 거래를 종료하세요."
        }
        ProblemKind::SellerAway => {
            "상품은 판매중이지만 실시간 확인이 되지 않습니다. 판매자에게 배송 가능 여부를 묻고, 불가하면 거래를 종료하세요."
        }
        ProblemKind::FailingDeliveries => {
            "쇼핑몰에 변경 사항이 누락되고 있습니다. 대기 중인 이벤트는 수신처가 복구되면 전송되고, 실패한 이벤트는 재전송해야 합니다."
        }
        ProblemKind::UnreadableData => "가격이나 재고가 오래되었을 수 있습니다. 수집 경고에서 해당 항목을 확인하세요.",
        ProblemKind::FailingProducts => "재고를 알 수 없으니 판매 전에 머스트잇에서 직접 확인하세요.",
        ProblemKind::EmptySeller => "ID가 잘못 입력되었을 수 있습니다. 머스트잇 미니샵 주소의 ID와 비교하세요.",
        ProblemKind::FailedSchedule => "이 판매자는 수집되지 않습니다. 원인을 해결한 뒤 일정을 다시 켜세요.",
        ProblemKind::AllowanceTooSmall => "일부 재고가 늦게 확인됩니다. 일일 요청 수를 늘리세요.",
        ProblemKind::Overcommitted => "설정보다 드물게 수집됩니다. 일일 요청 수를 줄이거나 수집 주기를 늘리세요.",
        ProblemKind::NoAgents => "그동안 수집이 멈춥니다. 일시 정지는 자동으로 풀리고, 차단은 직접 해제해야 합니다.",
        ProblemKind::LimiterUnreachable => "그동안 수집이 멈춥니다. 캐시와 보안 그룹을 확인하세요.",
        ProblemKind::SilentRelay => "수집과 전송이 모두 멈췄습니다. 1분 규칙이 켜져 있는지와 릴레이 로그를 확인하세요.",
        ProblemKind::StorageTrouble => {
            "변경을 놓칠 수 있습니다. 디스크가 가득 찼으면 공간을 확보하고, 데이터베이스가 손상되었으면 백업을 복원하세요."
        }
        ProblemKind::OrderAtRisk => {
            "다른 곳에서 구매한 뒤 구매 완료로 표시하거나, 고객에게 환불하고 주문을 취소하세요."
        }
        ProblemKind::SilentReader => {
            "쇼핑몰에 변경 사항이 반영되지 않고 있습니다. 연동을 다시 시작하고, 더 쓰지 않는 구독자라면 삭제하세요."
        }
        ProblemKind::Restored => "쇼핑몰에 복원된 데이터가 모르는 변경이 남아 있을 수 있습니다. 재동기화하세요.",
    }
}

fn shown(time: &Time) -> String {
    format!("{} KST", (*time + KOREAN_TIME).naive_utc().format("%Y-%m-%d %H:%M"))
}

fn named(count: u32, examples: &[u64]) -> String {
    let items: Vec<_> = examples.iter().map(ToString::to_string).collect();
    format!("상품({}{}) {count}개", items.join(", "), if count as usize > items.len() { " 등" } else { "" })
}
