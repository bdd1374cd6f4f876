/**
 * Only the standard library, the tap's files and its requirements can be imported. Python itself sets `LC_CTYPE`. It also finds a
 * temporary folder that it may write, and the path in `TMPDIR` is too long for the sockets of `multiprocessing`.
 */
const LAUNCHER = `
import os, runpy, site, sys
for name in ("LC_CTYPE", "TMPDIR"): os.environ.pop(name, None)
site.setquit()
site.addsitedir(os.path.abspath("../site-packages"))
del sys.argv[0]
sys.path[:0] = [os.path.dirname(os.path.abspath(sys.argv[0])), os.getcwd()]
runpy.run_path(sys.argv[0], run_name="__main__")
`;

/** What goes between Python and a tap's entry, on every platform. */
export const PYTHON_FLAGS: readonly string[] = ["-I", "-S", "-X", "utf8", "-c", LAUNCHER];
