import { useLayoutEffect } from "preact/hooks";
import { t } from "../language/language";
import { signIn, signOutReason } from "../state/session";
import { TextField } from "../ui/fields";
import { Complaint, useForm } from "../ui/forms";
import { useTitle } from "../ui/layout";
import { Brand, LanguageSwitch } from "./navigation";

export function SignIn() {
  const { form, busy, complaint } = useForm(({ key = "" }) => signIn(key));
  useTitle(t("signIn.signIn"));
  useLayoutEffect(() => document.querySelector("input")?.select(), [complaint]);
  return (
    <main class="sign-in-page">
      <form class="card" {...form}>
        <Brand />
        <h1>{t("signIn.signIn")}</h1>
        <TextField label={t("signIn.apiKey")} name="key" type="password" required hint={t("signIn.keyAdminMade")} />
        <Complaint text={complaint || signOutReason.value} />
        <button class="primary" {...busy}>
          {t("signIn.signIn")}
        </button>
        <LanguageSwitch />
      </form>
    </main>
  );
}
