#pragma once

#include "command.hpp"
#include "flags.hpp"

// Each adds its subcommand, with the code that runs it.
namespace vicinal::cli {

void add_app(CLI::App& app, const Program& program);
void add_look(CLI::App& app);
void add_train(CLI::App& app);
void add_predict(CLI::App& app);
void add_unmix(CLI::App& app);
void add_evaluate(CLI::App& app);
void add_transform(CLI::App& app);
void add_reproduce(CLI::App& app);
void add_repair(CLI::App& app);
void add_enroll(CLI::App& app);
void add_calibrate(CLI::App& app);
void add_suggest(CLI::App& app);
void add_suspects(CLI::App& app);
void add_report(CLI::App& app);
void add_info(CLI::App& app);
void add_methods(CLI::App& app);

} // namespace vicinal::cli
