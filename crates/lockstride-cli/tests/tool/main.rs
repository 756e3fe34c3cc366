//! The `lockstride` program, as people and scripts run it.

mod crowd;
mod fleet;
mod inspect;
mod path;
mod process;
mod relay;
mod ticket;

#[test]
fn it_prints_completions_that_name_its_flags() {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_lockstride"));
    let script =
        command.args(["completions", "bash"]).assert().success().get_output().stdout.clone();
    assert!(String::from_utf8(script).unwrap().contains("--advertise"));
}
