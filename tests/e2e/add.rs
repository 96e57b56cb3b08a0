use crate::support::Project;

crate::trials![
    a_piped_input_is_saved_without_its_carriage_returns,
    a_refusal_leaves_no_file_or_folder_behind,
];

fn a_piped_input_is_saved_without_its_carriage_returns() {
    let project = Project::new();
    project.run_with_input("add Othello", "b 0\r\n").exits(0);
    assert_eq!(
        project.read("scenarios/othello/1.toml"),
        "problem = \"othello\"\ninput = '''\nb 0\n'''\nexpected = '''\n8 8\n'''\n"
    );
}

fn a_refusal_leaves_no_file_or_folder_behind() {
    let project = Project::new();
    project.case("othello/mine", "precious");
    project.run_with_input("add othello mine", "b 0").exits(2);
    project.run_with_input("add othello ../out", "b 0").exits(2);
    project.run_with_input("add othello", "z").exits(1);
    project.run_with_input("add othello", "").exits(2);
    project.run_with_input("add otello", "b 0").exits(2);
    assert_eq!(walkdir::WalkDir::new(project.path("")).into_iter().count(), 4);
}
