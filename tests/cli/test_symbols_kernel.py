"""Kernel names come from the recorded kernel's table, or not at all."""

import re
import subprocess
from pathlib import Path

import pytest
from support import elf, tool
from support.perfdata import c_string, u32, u64
from support.synth import KERNEL_TEXT, Recording, Sample, Task

APP = Task(100, "app")
MODULE = 0xFFFFFFFFC0001000
TABLE = f"""\
{KERNEL_TEXT:x} T _text
{KERNEL_TEXT + 0x100:x} t first_alias
{KERNEL_TEXT + 0x100:x} t work
{KERNEL_TEXT + 0x1234:x} T _etext
{MODULE + 0x80:x} t mod_late\t[my_mod]
{MODULE:x} t mod_work\t[my_mod]
"""
NAMED = ["app;work;mod_work 1"]


def profile(shift: int = 0, module: int = MODULE) -> Recording:
    rec = Recording()
    rec.kernel_mmap(KERNEL_TEXT + shift, 0x1234)
    rec.kernel_mmap(module, 0x2000, "/lib/modules/my-mod.ko.xz")
    rec.sample(10, 0, APP, [module + 0x10, KERNEL_TEXT + shift + 0x110])
    return rec


def collapse(rec: Recording, folder: Path, table: str | bytes, status: int = 0) -> tool.Result:
    path = folder / "kallsyms"
    path.write_bytes(table.encode() if isinstance(table, str) else table)
    return tool.run("collapse", "-i", rec.write(folder), "--kallsyms", path, status=status)


def compress(text: str) -> bytes:
    return subprocess.check_output(["zstd", "-cq"], input=text.encode())


def test_tables_as_users_save_them(tmp_path: Path) -> None:
    untidy = "\ufeff# from the server\r\n\r\n" + TABLE.replace("\n", "\r\n")
    long = "# padding\n" * 50000 + TABLE
    plain = [text.encode() for text in (TABLE, TABLE.rstrip(), untidy, long)]
    for table in (*plain, compress(untidy), compress(long)):
        result = collapse(profile(), tmp_path, table)
        assert (result.lines, result.stderr) == (NAMED, "")


@pytest.mark.parametrize(
    "table, message",
    [
        (TABLE + "hello world\n", "line 7"),
        ("", "no symbols"),
        pytest.param("x" * 200000, "line 1", id="endless"),
        pytest.param(compress(TABLE)[:-9], "cut short", id="truncated"),
    ],
)
def test_a_file_that_is_no_table(tmp_path: Path, table: str | bytes, message: str) -> None:
    error = collapse(profile(), tmp_path, table, status=1).stderr
    assert message in error and "kallsyms" in error


def test_another_boot_is_corrected_for_the_kernel_but_not_modules(tmp_path: Path) -> None:
    result = collapse(profile(0x1E00000, MODULE - 0x1000), tmp_path, TABLE)
    assert result.lines == ["app;work;[my-mod.ko.xz] 1"]
    swapped = collapse(profile(), tmp_path, TABLE.replace("my_mod", "another"))
    assert swapped.lines == ["app;work;[my-mod.ko.xz] 1"]


@pytest.mark.parametrize("fault", ["another kernel", "zero", "running kernel"])
def test_a_wrong_table_gives_one_warning_and_no_name(
    tmp_path: Path, kernel: str, fault: str
) -> None:
    recorded = tool.recorded(kernel, "offcpu-chain.data")
    (other,) = set(tool.KERNELS) - {kernel}
    zeros = tmp_path / "zeros"
    zeros.write_text(re.sub(r"(?m)^\w+", "0" * 16, recorded.kallsyms.read_text()))
    table = {"another kernel": tool.RECORDINGS / other / "kallsyms", "zero": zeros}.get(fault)
    options: list[tool.Argument] = ["--kallsyms", table] if table else []
    result = tool.run("collapse", "-i", recorded.path, "--annotate", *options)
    assert set(re.findall(r"([^;]*)_\[k\]", result.stdout)) - {"[unknown]"} == {"[kernel.kallsyms]"}
    assert result.stderr.count("kernel addresses have no names") == 1
    assert fault in result.stderr


def test_another_build_of_the_same_length_is_refused(tmp_path: Path) -> None:
    rec = profile()
    rec.sample(11, 0, APP, [KERNEL_TEXT + 0x200 + offset for offset in (1, 9, 12)])
    assert NAMED[0] in collapse(rec, tmp_path, TABLE).lines
    result = collapse(rec, tmp_path, TABLE + f"{KERNEL_TEXT + 0x200:x} t __pfx_moved\n")
    assert "work" not in result.stdout and "another kernel" in result.stderr


def test_another_architectures_table_is_refused(tmp_path: Path) -> None:
    rec = Recording()
    rec.sample(10, 0, APP, [KERNEL_TEXT + 0x110])
    assert collapse(rec, tmp_path, TABLE).lines == ["app;work 1"]
    arm64 = TABLE.replace("first_alias", "cpu_switch_to")
    assert collapse(rec, tmp_path, arm64).lines == ["app;[unknown] 1"]


@pytest.mark.parametrize("same_build", [True, False])
def test_vmlinux_is_relocated_and_checked(tmp_path: Path, same_build: bool) -> None:
    source = tmp_path / "vmlinux.s"
    source.write_text("_text: .skip 0x100\nwork: .skip 0x1134\n_etext:\n")
    link = f"-Wl,-Ttext={KERNEL_TEXT:#x},-e0,-z,noexecstack"
    vmlinux = elf.build(tmp_path / "vmlinux", "-nostdlib", "-static", link, source=source)
    rec = profile(0x200000)
    rec.build_id("[kernel.kallsyms]", vmlinux.build_id if same_build else b"\1" * 20)
    result = tool.run("collapse", "-i", rec.write(tmp_path), "--vmlinux", vmlinux.path)
    assert result.lines == [f"app;{'work' if same_build else '[kernel.kallsyms]'};[my-mod.ko.xz] 1"]


def test_guest_and_hypervisor_addresses_stay_unnamed(tmp_path: Path) -> None:
    rec, guest_kernel, hypervisor, kernel = Recording(), -2176, -32, -128
    rec.kernel_mmap(size=0x1234)
    address = KERNEL_TEXT + 0x110
    words = u64(6, hypervisor, address, guest_kernel, address, kernel, address)
    rec.sample(10, 0, APP, [address], fields={Sample.CALLCHAIN: words})
    assert collapse(rec, tmp_path, TABLE).lines == ["app;work;[unknown];[unknown] 1"]


def test_a_bpf_program_has_its_name_while_it_is_loaded(tmp_path: Path) -> None:
    rec, ksymbol, unregister = Recording(), 17, 1 << 16
    for time, flags in ((10, 0), (20, unregister)):
        rec.add(ksymbol, u64(MODULE) + u32(64, 1 | flags) + c_string("bpf_prog_1_filter"), time)
        rec.sample(time + 1, 0, APP, [MODULE + 8])
    result = tool.run("collapse", "-i", rec.write(tmp_path))
    assert result.lines == ["app;[unknown] 1", "app;bpf_prog_1_filter 1"]
