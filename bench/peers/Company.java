package peers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the workloads ask about a company, answered beforehand. */
public final class Company {
  public boolean star;
  // The steps of seq.
  public boolean opener;
  public boolean follower;
  public boolean closer;
  // The steps of chain.
  public boolean supplier;
  public boolean customer;
  public boolean bank;
  public String[] customers;
  public String[] borrowers;

  public boolean supplies(String symbol) {
    return Arrays.asList(customers).contains(symbol);
  }

  public boolean finances(String symbol) {
    return Arrays.asList(borrowers).contains(symbol);
  }

  /** Each line has a symbol, its roles, its customers and its borrowers, with tabs between them. */
  static Map<String, Company> bySymbol(Path file) throws IOException {
    Map<String, Company> companies = new HashMap<>();
    for (String line : Files.readAllLines(file)) {
      String[] cells = line.split("\t", -1);
      List<String> roles = List.of(words(cells[1]));
      Company company = new Company();
      company.star = roles.contains("star");
      company.opener = roles.contains("opener");
      company.follower = roles.contains("follower");
      company.closer = roles.contains("closer");
      company.supplier = roles.contains("supplier");
      company.customer = roles.contains("customer");
      company.bank = roles.contains("bank");
      company.customers = words(cells[2]);
      company.borrowers = words(cells[3]);
      companies.put(cells[0].intern(), company);
    }
    return companies;
  }

  private static String[] words(String text) {
    return Arrays.stream(text.split(" ")).filter(word -> !word.isEmpty()).map(String::intern).toArray(String[]::new);
  }
}
