package semcep.flink.job;

/** Where a text may be cut between two records. */
enum Cut {
  /**
   * At a line end outside quotes. As in the engine, a quote within an unquoted field is an ordinary
   * character.
   */
  CSV("a row does not end within 16 MiB",
      "look for a quote that is never closed; lines must end in LF or CRLF") {
    @Override
    int last(byte[] text, int size) {
      int end = 0;
      for (int at = 0; at < size; at++) {
        if (text[at] == '\n') {
          end = at + 1;
        } else if (text[at] == '"' && startsField(text, at)) {
          at = closingQuote(text, at, size);
        }
      }
      return end;
    }

    private static boolean startsField(byte[] text, int quote) {
      int before = quote - 1;
      while (before >= 0 && text[before] == ' ') {
        before--;
      }
      return before < 0 || ",;|\t\n".indexOf(text[before]) >= 0 || before + 1 == markLength(text, quote);
    }

    private static int closingQuote(byte[] text, int opening, int size) {
      for (int at = opening + 1; at < size; at++) {
        if (text[at] == '"' && (++at == size || text[at] != '"')) {
          return at - 1;
        }
      }
      return size;
    }
  },

  /** Before a line that starts with a brace, after one that ends with one. */
  JSON("a JSON object does not end within 16 MiB", "write one object to a line") {
    @Override
    int last(byte[] text, int size) {
      for (int start = size - 1; start > 0; start--) {
        if (text[start] == '{' && text[start - 1] == '\n') {
          int before = start - 1;
          while (before > 0 && isBlank(text[before])) {
            before--;
          }
          if (text[before] == '}') {
            return start;
          }
        }
      }
      return 0;
    }
  },

  NOWHERE(
      "on Flink, a file of RDF or of one JSON array has less than 16 MiB", "split it, or write JSON Lines") {
    @Override
    int last(byte[] text, int size) {
      return 0;
    }
  };

  // For a text that has no such place.
  final String obstacle;
  final String hint;

  Cut(String obstacle, String hint) {
    this.obstacle = obstacle;
    this.hint = hint;
  }

  /** The last such place in a text that starts at one and goes on after `size`; 0 if there is none. */
  abstract int last(byte[] text, int size);

  /** For a file that starts so. */
  static Cut of(byte[] text, int size) {
    int first = firstVisible(text, size);
    return first == size ? CSV : text[first] == '{' ? JSON : text[first] == '[' ? NOWHERE : CSV;
  }

  static int firstVisible(byte[] text, int size) {
    int at = markLength(text, size);
    while (at < size && isBlank(text[at])) {
      at++;
    }
    return at;
  }

  /** Of the byte order mark. */
  static int markLength(byte[] text, int size) {
    return size >= 3 && text[0] == (byte) 0xEF && text[1] == (byte) 0xBB && text[2] == (byte) 0xBF ? 3 : 0;
  }

  static boolean isBlank(byte each) {
    return each == ' ' || each == '\t' || each == '\r' || each == '\n';
  }
}
