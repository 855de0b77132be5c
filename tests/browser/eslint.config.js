// The rules for the page's JavaScript, and for the driver of its tests.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-var": "error",
      "max-lines-per-function": ["error", 40],
      "no-restricted-syntax": [
        "error",
        {
          selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "Names from a recording must stay text.",
        },
      ],
    },
  },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
