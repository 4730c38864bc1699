/** What a customer is told. It names neither the marketplace nor the shop's costs. */

import { LanguageCode } from "@vendure/core";

export type Refusal =
  | { kind: "unavailable" | "price"; name: string }
  | { kind: "short"; name: string; available: number }
  | { kind: "tooMany"; max: number }
  | { kind: "currency" | "unknown" };

function inEnglish(refusal: Refusal): string {
  switch (refusal.kind) {
    case "unavailable":
      return `${refusal.name} is sold out. Please remove it from your cart.`;
    case "short":
      return `Only ${refusal.available} left of ${refusal.name}. Please lower the quantity.`;
    case "price":
      return `${refusal.name} cannot be ordered at this price. Please check your cart again in a moment.`;
    case "tooMany":
      return `At most ${refusal.max} of these items fit in one order. Please split your order.`;
    case "currency":
      return "Some items in your cart can only be paid for in Korean won.";
    case "unknown":
      return "We cannot confirm the stock just now. Please try again in a moment.";
  }
}

function inKorean(refusal: Refusal): string {
  switch (refusal.kind) {
    case "unavailable":
      return `${refusal.name} 상품이 품절되었습니다. 장바구니에서 삭제해 주세요.`;
    case "short":
      return `${refusal.name} 상품의 재고가 ${refusal.available}개 남았습니다. 수량을 줄여 주세요.`;
    case "price":
      return `${refusal.name} 상품은 이 가격으로 주문할 수 없습니다. 잠시 후 장바구니를 다시 확인해 주세요.`;
    case "tooMany":
      return `이 상품들은 한 번에 ${refusal.max}종까지 주문할 수 있습니다. 나누어 주문해 주세요.`;
    case "currency":
      return "장바구니에 원화로만 결제할 수 있는 상품이 있습니다.";
    case "unknown":
      return "지금은 재고를 확인할 수 없습니다. 잠시 후 다시 시도해 주세요.";
  }
}

export function inWords(refusal: Refusal, language: LanguageCode): string {
  const text = language === LanguageCode.ko ? inKorean(refusal) : inEnglish(refusal);
  // Vendure reads a refusal as a message template, in which a seller's braces would be placeholders.
  return text.replaceAll("{", "(").replaceAll("}", ")");
}
