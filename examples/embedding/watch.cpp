// Pushes the ticks of standard input to a program, and prints its matches as they come.
#include <iostream>
#include <string>

#include <semcep/semcep.h>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: watch PROGRAM < ticks.csv\n";
    return 2;
  }
  try {
    const semcep::Program program = semcep::Program::load(argv[1]);
    semcep::Engine engine(program, [](const semcep::Match& match) { std::cout << match.json() << '\n'; });

    std::string header;
    std::getline(std::cin, header);
    for (std::string time, symbol, price; std::getline(std::cin, time, ',') &&
                                          std::getline(std::cin, symbol, ',') &&
                                          std::getline(std::cin, price);) {
      engine.push("ticks", {time, symbol, price});
    }
    engine.finish();
  } catch (const semcep::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
