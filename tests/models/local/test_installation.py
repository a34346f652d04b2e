"""First use, against a hub on loopback."""

import errno
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest

from factwalk.errors import Cancelled, InputError, ServiceError
from factwalk.metering import Meter
from factwalk.models.base import Prompt
from factwalk.models.encoders.embedder import MiniLMFiles
from factwalk.models.local.installation import install
from factwalk.models.local.model import LocalModel
from factwalk.models.weights.downloads import readable
from factwalk.progress import ignore_progress
from factwalk.settings import SMALLER_MODEL

NAME = "example/tiny"


@pytest.fixture
def home(tmp_path, hub, checkpoint):
    hub.publish(NAME, checkpoint())
    return tmp_path / "hôme"


def folders(home):
    """The kinds of folder that the language model has left."""
    found = (path for path in (home / "models").glob("example-tiny*") if path.is_dir())
    return sorted(path.suffix or "model" for path in found)


def reply(home, source=NAME, progress=ignore_progress):
    with LocalModel(source, home, progress) as model:
        return model.choose(Prompt("Which?"), ["this", "other"])


def test_first_use_announces_its_size_then_reports_progress(home, hub, capfd):
    seen = []
    reply(home, progress=lambda progress: seen.append((progress, list(hub.downloads))))
    (notice, fetched_before), *rest = seen
    total = sum(len(body) for files in hub.repositories.values() for body in files.values())
    assert f"downloading {readable(total)} ({NAME} and {MiniLMFiles.name})" in notice.task
    assert ", and keeping " in notice.task
    assert fetched_before == [("config.json", 0)]
    last = {progress.task: progress for progress, _ in rest}
    assert [(progress.unit, progress.done == progress.total) for progress in last.values()] == [
        ("bytes", True),
        ("bytes", True),
        ("layers", True),
    ]
    assert capfd.readouterr() == ("", "")
    assert folders(home) == ["model"]
    assert not list(home.rglob("*.downloads"))
    assert not (home.parent / "user-cache").exists()


def test_later_uses_are_silent_and_offline(home, hub):
    first, seen = reply(home), []
    hub.requests.clear()
    assert reply(home, progress=seen.append) == first
    assert (seen, hub.requests) == ([], [])


def test_the_users_cache_is_reused_and_kept(home, hub):
    repository = home.parent / "user-cache" / "models--example--tiny"
    snapshot = shutil.copytree(home.parent / "checkpoint", repository / "snapshots" / ("c" * 40))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("c" * 40)
    reply(home)
    assert not [path for path in hub.requests if NAME in path]
    assert (snapshot / "model.safetensors").exists()


def test_a_sharded_checkpoint_gives_the_same_model(home, hub, checkpoint):
    (home.parent / "checkpoint" / "model.safetensors").unlink()
    hub.publish("example/sharded", checkpoint(shards=2))
    assert reply(home, "example/sharded") == reply(home)


def test_a_ready_made_build_is_used_as_it_is(home, hub, ready_made):
    assert install(str(ready_made), home, ignore_progress) == ready_made.resolve()
    hub.publish("example/ready", ready_made, "cpu/int8/")
    hub.repositories["example/ready"] |= {"cuda/genai_config.json": b"{}", "cpu/int8/../../../x": b""}
    assert reply(home, "example/ready") == reply(home, str(ready_made))
    assert {file.rpartition("/")[0] for file, _ in hub.downloads} == {"cpu/int8", "onnx", ""}


def test_a_converted_folder_can_be_named(home):
    assert reply(home, str(install(NAME, home, ignore_progress))) == reply(home)


def test_a_changed_folder_is_converted_again(home, checkpoint):
    source = str(checkpoint())
    first = install(source, home, ignore_progress)
    assert install(source, home, ignore_progress) == first
    assert install(str(checkpoint(rope_theta=12345)), home, ignore_progress) != first


@pytest.mark.parametrize(
    "source", ["example/absent", "", "./absent", "a/b/c", "two words", "x" * 5000, "a\0b"]
)
def test_an_unknown_model_is_bad_input(home, source):
    with pytest.raises(InputError, match=r"no model|neither a folder|Check the path"):
        LocalModel(source, home)


def test_a_folder_without_a_model_is_bad_input(home, tmp_path):
    with pytest.raises(InputError, match=r"has no config\.json"):
        LocalModel(str(tmp_path), home)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "gpt2"}, "gpt2"),
        ({"rope_scaling": {"rope_type": "llama3"}}, "rope scaling"),
        ({"rope_parameters": {"rope_type": "yarn"}}, "rope scaling"),
        ({"attention_bias": True}, "attention_bias"),
        ({"hidden_size": None}, "config.json"),
        ({"template": None}, "chat template"),
    ],
)
def test_what_cannot_be_converted_is_refused_before_its_weights(home, hub, checkpoint, changes, message):
    hub.publish(NAME, checkpoint(**changes))
    with pytest.raises(InputError, match=message):
        LocalModel(NAME, home)
    assert ("model.safetensors", 0) not in hub.downloads
    assert folders(home) == []


def test_no_network_on_first_use(home, hub):
    hub.stop()
    with pytest.raises(ServiceError, match="needs the network"):
        LocalModel(NAME, home)
    assert folders(home) == []


def test_a_failing_hub(home, hub):
    hub.status = 503
    with pytest.raises(ServiceError, match="HTTP 503"):
        LocalModel(NAME, home)


def test_a_failed_download_keeps_the_files_that_are_whole(home, hub):
    def fail(progress):
        if progress.task == f"Downloading {NAME}":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        LocalModel(NAME, home, fail)
    hub.downloads.clear()
    reply(home)
    assert hub.downloads == [("model.safetensors", 0)]


def test_a_damaged_download_is_discarded(home, hub):
    hub.tamper = lambda file, body: body[::-1] if file == "model.safetensors" else body
    with pytest.raises(ServiceError, match="damaged"):
        LocalModel(NAME, home)
    hub.tamper = lambda file, body: body
    reply(home)
    assert folders(home) == ["model"]


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space left"), ServiceError)],
)
def test_a_failed_conversion_leaves_no_model_and_keeps_the_download(home, hub, fault, raised):
    def fail(progress):
        if progress.unit == "layers" and progress.done == 1:
            raise fault

    with pytest.raises(raised):
        LocalModel(NAME, home, fail)
    assert folders(home) == [".downloads"]
    hub.downloads.clear()
    reply(home)
    assert (folders(home), hub.downloads) == (["model"], [])


@pytest.mark.parametrize("unit", ["bytes", "layers"])
def test_set_up_can_be_cancelled(home, unit):
    with Meter().running() as meter, pytest.raises(Cancelled):
        LocalModel(NAME, home, lambda progress: meter.cancel.set() if progress.unit == unit else None)
    assert folders(home) == [".downloads"]


def test_too_little_space_is_noticed_before_the_download(home, hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    with pytest.raises(ServiceError, match=f"needs .* free.*{SMALLER_MODEL}"):
        LocalModel(NAME, home)
    assert ("model.safetensors", 0) not in hub.downloads


def test_too_little_memory_is_noticed_before_the_download(home, hub, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=10**9))
    with pytest.raises(ServiceError, match=f"of memory, and this machine has 1.0 GB.*{SMALLER_MODEL}"):
        LocalModel(NAME, home)
    assert ("model.safetensors", 0) not in hub.downloads


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have only Unicode names")
def test_a_home_whose_name_is_not_utf_8(home):
    assert reply(home / os.fsdecode(b"caf\xe9")) == reply(home)


def test_a_home_that_cannot_be_written(home):
    home.write_text("a file")
    with pytest.raises(ServiceError, match="Make it a writable folder, or set FACTWALK_HOME"):
        LocalModel(NAME, home)


def test_a_second_process_is_waited_for_and_cleared_up_after_when_killed(home):
    script = (
        "import pathlib, sys; from factwalk.models.local.installation import install\n"
        "install(sys.argv[1], pathlib.Path(sys.argv[2]), lambda at: at.unit == 'layers' and input('busy\\n'))"
    )
    command = [sys.executable, "-c", script, NAME, str(home)]
    notices = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        assert other.stdout.readline() == "busy\n"
        assert folders(home) == [".downloads", ".draft"]
        reply(home, progress=lambda progress: (notices.append(progress.task), other.kill()))
    assert "Waiting for another process" in notices[0]
    assert folders(home) == ["model"]


def test_simultaneous_first_uses_download_once(home, hub):
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(reply, [home] * 3))) == 1
    assert hub.downloads.count(("model.safetensors", 0)) == 1


@pytest.mark.parametrize("file", ["example-tiny*/model.onnx.data", "all-MiniLM*/model.onnx"])
def test_a_folder_damaged_later_is_named(home, file):
    reply(home)
    (path,) = (home / "models").glob(file)
    path.write_bytes(b"cut")
    with pytest.raises(ServiceError, match=path.parent.name):
        LocalModel(NAME, home)
