/** Keeps a database's password, when it is given on the command line, out of refusals and the list of processes. */

const DATABASE_URL = /(postgres(?:ql)?:\/\/)(\S+)/gi;

export function withoutPasswords(text: string): string {
  return text.replace(DATABASE_URL, (_, scheme: string, rest: string) => {
    const hidden = rest.replace(/^([^:@/]*:)(?!password@host:).*@/, "$1*@");
    return scheme + hidden.replace(/([?&]password=)[^&]+/gi, "$1*");
  });
}

/** Every user of the machine can read a process's arguments, until they are written over. */
export function hidePasswordsInTitle(args: readonly string[]): void {
  const line = args.join(" ");
  const shown = withoutPasswords(line);
  if (shown !== line) process.title = `busway ${shown}`;
}
