typedef struct {
    uint32_t code, lower, folded[3];
    unsigned char is_unsure; /* whether normalising a text that has it could make that a category */
} model_character;

typedef struct {
    uint64_t hash;
    int32_t feature;
} model_spelling;

/* Among `spellings`, the hashes of tidied texts and then those of keys, each sorted. */
typedef struct {
    size_t offset; /* of its cell in the row */
    int32_t exact, loose, end;
    const model_spelling *spellings;
} model_category;
