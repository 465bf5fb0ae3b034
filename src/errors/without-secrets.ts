/** A connection string or a token that is given in the wrong place would otherwise be quoted back, and then logged. */

const HIDDEN = "***";

/** Each finds what leads up to a secret, which stays, and then the secret. */
const SECRETS = [
  /((?:SharedAccessKey|sb-hc-token|(?:\b|%26)sig)(?:=|%3D))[^;&\s'"]+/gi,
  // Our own examples say `password`.
  /(:\/\/[^\s/:@]*:)(?!password@)[^\s/@]+(?=@)/g,
  /((?:(?<![\w-])|%20)eyJ[\w-]+\.)[\w.-]+/g,
];

export function withoutSecrets(text: string): string {
  return SECRETS.reduce((rest, secret) => rest.replace(secret, `$1${HIDDEN}`), text);
}
