"""Excel's two binary formats, which are streams of records: .xls as in [MS-XLS], and .xlsb as in [MS-XLSB]."""
