#define MODEL_NO_TEXT UINT64_C(0xcbf29ce484222325)
#define MODEL_NOT_UTF8 UINT32_MAX

typedef const unsigned char *model_text;

static inline uint64_t model_hash(uint64_t hash, uint32_t code)
{
    return (hash ^ code) * UINT64_C(0x100000001b3);
}

static inline model_character model_character_of(uint32_t code)
{
    model_character plain = {code, code, {code, 0, 0}, 0};
    for (int32_t low = 0, high = MODEL_LENGTH(model_characters); low < high;) {
        int32_t middle = (low + high) / 2;
        if (model_characters[middle].code == code) return model_characters[middle];
        if (model_characters[middle].code < code) low = middle + 1;
        else high = middle;
    }
    return plain;
}

/* The next character, or 0 at the end. */
static inline uint32_t model_decode(model_text *text)
{
    uint32_t code = **text;
    int more = (code >= 0xc0) + (code >= 0xe0) + (code >= 0xf0);
    if (code) ++*text;
    if (code < 0x80) return code;
    if (code < 0xc2 || code > 0xf4) return MODEL_NOT_UTF8;
    for (code &= 0x3fu >> more; more--; ++*text) {
        if ((**text & 0xc0) != 0x80) return MODEL_NOT_UTF8;
        code = code << 6 | (**text & 0x3fu);
    }
    return code;
}

static inline int model_is_space(uint32_t c)
{
    return (c >= 9 && c <= 13) || (c >= 0x1c && c <= 0x20) || c == 0x85 || c == 0xa0
        || c == 0x1680 || (c >= 0x2000 && c <= 0x200a) || c == 0x2028 || c == 0x2029
        || c == 0x202f || c == 0x205f || c == 0x3000;
}

static inline model_text model_after_spaces(model_text text)
{
    for (model_text ahead = text; model_is_space(model_decode(&ahead));) text = ahead;
    return text;
}

/* The next character once the text is tidied: single spaces, and no full-width forms. */
static inline uint32_t model_next(model_text *text)
{
    uint32_t code = model_decode(text);
    if (!model_is_space(code)) return code >= 0xff01 && code <= 0xff5e ? code - 0xfee0 : code;
    *text = model_after_spaces(*text);
    return **text ? ' ' : 0;
}

static inline int model_is_missing(model_text text)
{
    uint64_t hash = MODEL_NO_TEXT, trimmed = hash;
    for (uint32_t code; (code = model_decode(&text));) {
        hash = model_hash(hash, model_character_of(code).lower);
        if (!model_is_space(code)) trimmed = hash;
    }
    for (int32_t at = 0; at < MODEL_LENGTH(model_missing); at++)
        if (model_missing[at] == trimmed) return 1;
    return 0;
}

static inline int model_sign(uint32_t code)
{
    return code == '-' || code == 0x2212 ? -1 : code == '+';
}

/* If the text is a number, its key becomes its digits and its power of ten, as in " -25e-1". An
   exponent needs its sign, so that a code such as 1E5 stays a word; 1,000 stays one too. */
static inline uint64_t model_number_key(model_text text, uint64_t otherwise)
{
    uint64_t hash = model_hash(MODEL_NO_TEXT, ' ');
    uint32_t code = model_next(&text), mark = 0;
    int32_t digits = 0, decimals = 0, zeros = 0, power = 0, place = 1;
    int sign = model_sign(code), is_zero = 1;
    for (code = sign ? model_next(&text) : code;; code = model_next(&text)) {
        if (!mark && (code == '.' || (code == ',' && digits))) {
            mark = code;
            continue;
        }
        if (code < '0' || code > '9') break;
        digits++;
        decimals += mark != 0;
        zeros += code == '0' && !is_zero;
        if (code == '0') continue;
        if (is_zero && sign < 0) hash = model_hash(hash, '-');
        for (is_zero = 0; zeros; zeros--) hash = model_hash(hash, '0');
        hash = model_hash(hash, code);
    }
    if (!digits || (mark == ',' && (decimals < 1 || decimals > 2))) return otherwise;
    if (code == 'e' || code == 'E') {
        sign = model_sign(model_next(&text));
        for (digits = 0; (code = model_next(&text)) >= '0' && code <= '9' && digits < 3; digits++)
            power = power * 10 + sign * (int32_t)(code - '0');
        if (!sign || !digits) return otherwise;
    }
    if (code) return otherwise;
    power = is_zero ? 0 : power + zeros - decimals;
    hash = model_hash(hash, 'e');
    if (power < 0) hash = model_hash(hash, '-'), power = -power;
    while (place <= power / 10) place *= 10;
    for (; place; place /= 10) hash = model_hash(hash, (uint32_t)('0' + power / place % 10));
    return hash;
}

static inline int32_t model_find(
    const model_spelling *all, int32_t low, int32_t high, uint64_t hash)
{
    while (low < high) {
        int32_t middle = (low + high) / 2;
        if (all[middle].hash == hash) return all[middle].feature;
        if (all[middle].hash < hash) low = middle + 1;
        else high = middle;
    }
    return -1;
}

static inline const char *model_add_category(
    model_state *state, const model_row *row, const model_category *step)
{
    const char *cell = *(const char *const *)(const void *)((const char *)row + step->offset);
    model_text text = model_after_spaces((model_text)(cell ? cell : "")), rest;
    uint64_t tidy = MODEL_NO_TEXT, key = MODEL_NO_TEXT;
    int32_t length = 0, feature;
    int is_unsure = 0;
    rest = text = model_is_missing(text) ? (model_text) "" : text;
    for (uint32_t code; (code = model_next(&rest)); length++) {
        model_character character = model_character_of(code);
        if (code == MODEL_NOT_UTF8) return "A category is not UTF-8 text. Convert it.";
        is_unsure |= character.is_unsure;
        tidy = model_hash(tidy, code);
        for (int at = 0; at < 3 && character.folded[at]; at++)
            key = model_hash(key, character.folded[at]);
    }
    key = model_number_key(text, length == 1 ? tidy : key);
    feature = model_find(step->spellings, step->exact, step->loose, tidy);
    if (feature < 0) feature = model_find(step->spellings, step->loose, step->end, key);
    if (feature >= 0) model_add(state, feature, 1);
    else if (is_unsure)
        return "A category is either unknown or not in Unicode's normal form C. Normalise it, or "
               "give NULL if it is unknown.";
    return NULL;
}
