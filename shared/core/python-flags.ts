/** Only the standard library, the tap's files and its requirements can be imported. Python itself sets `LC_CTYPE`. */
const LAUNCHER = `
import os, runpy, site, sys
os.environ.clear()
site.setquit()
site.addsitedir(os.path.abspath("../site-packages"))
del sys.argv[0]
sys.path[:0] = [os.path.dirname(os.path.abspath(sys.argv[0])), os.getcwd()]
runpy.run_path(sys.argv[0], run_name="__main__")
`;

/** What goes between Python and a tap's entry, on every platform. */
export const PYTHON_FLAGS: readonly string[] = ["-I", "-S", "-X", "utf8", "-c", LAUNCHER];
