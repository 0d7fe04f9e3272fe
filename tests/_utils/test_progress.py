import subprocess
import sys


def test_a_bar_starts_no_child_process():
    code = (
        "import psutil; from helpers._utils.progress import create_progress_bar; "
        "create_progress_bar(3, 'Fits').close(); print(len(psutil.Process().children()))"
    )
    assert int(subprocess.check_output([sys.executable, "-c", code])) == 0
