// What stands beside every page: the sections, the language, and whose key this is.

import type { Problem, Status } from "../api/types";
import { cappedCount, duration, timeOfDay } from "../language/format";
import { chooseLanguage, language, t } from "../language/language";
import { ROLES, nameIn } from "../language/names";
import { address, hrefOf } from "../state/address";
import { slowedInterval } from "../state/live";
import { identity, may, signOut, type Role } from "../state/session";

interface Section {
  path: string;
  label: string;
  icon: string;
  needs?: Role;
  /** How many things there need attention. */
  count?: (status: Status) => number;
}

const problemsOf =
  (...kinds: Problem["kind"][]) =>
  (status: Status) =>
    status.problems.filter(({ kind }) => kinds.includes(kind)).length;

const SECTIONS: Section[] = [
  {
    path: "",
    label: t("common.overview"),
    icon: "M3 3h6v8H3zM13 3h4v4h-4zM13 11h4v6h-4zM3 15h6v2H3z",
    count: (status) => status.problems.length,
  },
  {
    path: "purchases",
    label: t("common.purchases"),
    icon: "M2.5 3.5h2l2 9h9l2-6.5H5.2M8 16.5h.01M14.5 16.5h.01",
    count: (status) => status.selling.toPurchase,
  },
  { path: "sellers", label: t("common.sellers"), icon: "M2.5 8 4 3h12l1.5 5zM4 8v9h12V8M8 17v-5h4v5" },
  { path: "products", label: t("common.products"), icon: "M3 3h7l7.5 7.5-7 7L3 10zM7 7h.01" },
  {
    path: "offers",
    label: t("common.offerRules"),
    icon: "M4 16 16 4M7.5 5.5a2 2 0 1 1-4 0 2 2 0 0 1 4 0M16.5 14.5a2 2 0 1 1-4 0 2 2 0 0 1 4 0",
  },
  { path: "changes", label: t("common.changes"), icon: "M3 6.5h13M13 3l3.5 3.5L13 10M17 13.5H4M7 10l-3.5 3.5L7 17" },
  {
    path: "holds",
    label: t("common.holds"),
    icon: "M7 2.5h6L17.5 7v6L13 17.5H7L2.5 13V7zM8.2 7.5v5M11.8 7.5v5",
    count: problemsOf("HELD_PRICES", "HELD_REMOVALS"),
  },
  { path: "checks", label: t("common.checks"), icon: "M3 3h14v14H3zM6.5 10l2.5 2.5 4.5-5", needs: "shop" },
  { path: "demand", label: t("common.demand"), icon: "M2.5 15 8 9l3 3 6.5-7M13 5h4.5v4.5" },
  {
    path: "destinations",
    label: t("common.destinations"),
    icon: "M2.5 10H8l4-5.5h5.5M8 10l4 5.5h5.5M15 2l2.5 2.5L15 7M15 13l2.5 2.5L15 18",
    count: problemsOf("SILENT_READER"),
  },
  {
    path: "deliveries",
    label: t("common.deliveries"),
    icon: "M17.5 2.5 2.5 8l6.5 3 3 6.5zM9 11l8.5-8.5",
    count: problemsOf("FAILING_DELIVERIES"),
  },
  { path: "agents", label: t("common.agents"), icon: "M3 3.5h14v5H3zM3 11.5h14v5H3zM6 6h.01M6 14h.01" },
  {
    path: "keys",
    label: t("common.keys"),
    icon: "M10 13.5a3.5 3.5 0 1 1-7 0 3.5 3.5 0 0 1 7 0M9 11l8-8M14 6l2.5 2.5",
    needs: "admin",
  },
];

/** Each is named in itself, so that whoever needs it can read it. */
const OTHER_LANGUAGE = ({ en: { code: "ko", name: "한국어" }, ko: { code: "en", name: "English" } } as const)[language];

export function LanguageSwitch() {
  const { code, name } = OTHER_LANGUAGE;
  return (
    <button type="button" class="quiet" lang={code} onClick={() => chooseLanguage(code)}>
      {name}
    </button>
  );
}

export function Brand() {
  return (
    <p class="brand">
      <img src="console/icon.svg" alt="" width={26} height={26} />
      {t("common.mustitCrawler")}
    </p>
  );
}

function SectionLink({ section: { path, label, icon, count }, status }: { section: Section; status?: Status }) {
  const { section } = address.value;
  const isCurrent = path === (section === "runs" ? "sellers" : section);
  const open = status && count ? count(status) : 0;
  return (
    <a href={hrefOf(path)} aria-current={isCurrent ? "page" : undefined}>
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <path d={icon} />
      </svg>
      {label}
      {open > 0 && (
        <span class="count">
          {cappedCount(open)}
          <span class="visually-hidden"> {t("navigation.attend")}</span>
        </span>
      )}
    </a>
  );
}

export function Sidebar({ status }: { status?: Status }) {
  const [me, interval] = [identity.value, slowedInterval.value];
  return (
    <header class="sidebar">
      <Brand />
      <nav aria-label={t("navigation.main")}>
        {SECTIONS.filter(({ needs = "read" }) => may(needs)).map((section) => (
          <SectionLink key={section.path} section={section} status={status} />
        ))}
      </nav>
      <div class="session detail">
        {interval && (
          <p class="slowed">
            {t("navigation.asTimeUpdates", { time: timeOfDay(Date.now()), interval: duration(interval) })}
          </p>
        )}
        {me && <p class="clipped">{me.name ? `${me.name} (${nameIn(ROLES, me.role)})` : t("navigation.adminKey")}</p>}
      </div>
      <div class="session-actions">
        <LanguageSwitch />
        <button type="button" class="quiet" onClick={() => signOut()}>
          {t("navigation.signOut")}
        </button>
      </div>
    </header>
  );
}
