import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const HTML_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "createContextualFragment"];
const STAYS_TEXT = "Marketplace text must stay text.";
const IN_CATALOGUE = "Words belong in language/en.json and language/ko.json.";
const WORDY_ATTRIBUTE = "/^(label|title|hint|placeholder|aria-label|detail|submitLabel)$/";

export default defineConfig(
  { ignores: ["target/", "dist/", ".aws-sam/", "data/", "integrations/", "shared/api/generated/", "**/.venv/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "always", { null: "ignore" }], "max-lines": ["error", 300] } },
  {
    files: ["shared/api/console/**/*.{ts,tsx}"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { hooks },
    rules: {
      "hooks/rules-of-hooks": "error",
      "hooks/exhaustive-deps": "error",
      "no-console": "error",
      "no-restricted-properties": ["error", ...HTML_SINKS.map((property) => ({ property, message: STAYS_TEXT }))],
      "no-restricted-syntax": [
        "error",
        { selector: "JSXAttribute[name.name='dangerouslySetInnerHTML']", message: STAYS_TEXT },
        {
          selector: ":not(JSXElement[openingElement.name.name='code']) > JSXText[value=/\\p{L}/u]",
          message: IN_CATALOGUE,
        },
        { selector: `JSXAttribute[name.name=${WORDY_ATTRIBUTE}] > Literal[value=/\\p{L}/u]`, message: IN_CATALOGUE },
      ],
    },
  },
);
