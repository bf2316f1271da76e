from fimibench.store.machine import model_in_cpuinfo

ARM_CORE = "model name\t: ARMv8 Processor rev 1 (v8l)\nCPU implementer\t: 0x41\nCPU part\t: {}\n\n"


def test_arm_processors_are_told_apart_by_their_ids():
    assert model_in_cpuinfo(ARM_CORE.format("0xd0c") * 2) == "ARM implementer 0x41 part 0xd0c"
    mixed = ARM_CORE.format("0xd05") + ARM_CORE.format("0xd0b")
    assert model_in_cpuinfo(mixed) == "ARM implementer 0x41 part 0xd05+0xd0b"


def test_an_x86_processor_has_its_own_name():
    assert model_in_cpuinfo("model\t\t: 1\nmodel name\t: Some CPU  \n" * 2) == "Some CPU"
    assert model_in_cpuinfo("") is None


def test_the_manifest_records_the_quota_of_cpu_time(lab, monkeypatch):
    monkeypatch.setattr("fimibench.run.execution.cpu_quota", lambda: 1.5)
    run = lab.run(miners=[{"label": "m", "command": "true"}], supports=[7])
    assert '"cpu_quota": 1.5' in (run.folder / "manifest.json").read_text()
