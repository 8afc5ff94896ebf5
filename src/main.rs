fn main() -> std::process::ExitCode {
    android_mcpd::cli::main()
}
