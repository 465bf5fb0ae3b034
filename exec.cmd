@rem The scripts in package.json end in "exec COMMAND", so that a signal sent to npm reaches the command
@rem and not a shell in between. Windows has no exec, and finds this file instead.
@%*
